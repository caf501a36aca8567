// Every page works without this. It adds digit keys, the countdown and reading aloud, and notices
// when the sitting has moved on or the connection is lost. It decides nothing: the server does.
"use strict";

const PULSE = 5000; // milliseconds
const form = document.getElementById("step");
const countdown = document.getElementById("countdown");
let ends = countdown && performance.now() + 1000 * countdown.dataset.seconds;
let offline = false;
let waiting = null; // a submission that was made while offline
let sentAt = -Infinity;

// The page may be the reply to a post. Back and reload should fetch it, not post again.
history.replaceState(null, "", "/");

const isSending = () => performance.now() - sentAt < PULSE;

async function pulse() {
  if (isSending()) return;
  let state = null;
  try {
    const body = new URLSearchParams(new FormData(form));
    const reply = await fetch("/pulse", { method: "POST", body, signal: AbortSignal.timeout?.(2 * PULSE) });
    state = await reply.json();
  } catch {
    // It is tried again at the next pulse.
  }
  if (isSending()) return;
  if (offline !== !state) {
    offline = !state;
    document.getElementById("offline").textContent = offline
      ? "The connection is lost. Your confirmed answers are safe. Trying again…"
      : "";
  }
  if (offline) return;
  if (!state.current) {
    sentAt = performance.now();
    location.replace("/");
  } else if (waiting) {
    waiting.click();
  } else if (state.seconds !== null) {
    ends = performance.now() + 1000 * state.seconds;
  }
}

function submitted(event) {
  waiting = offline ? event.submitter : null;
  if (offline || isSending()) {
    event.preventDefault();
    pulse();
  } else {
    sentAt = performance.now();
  }
}

function showTime() {
  const seconds = Math.max(0, (ends - performance.now()) / 1000);
  const [number, unit] =
    seconds >= 60 ? [Math.ceil(Math.round(seconds) / 60), "minute"] : [Math.ceil(seconds), "second"];
  countdown.textContent = `${number} ${unit}${number === 1 ? "" : "s"} left`;
  if (seconds < 3) pulse();
}

function pressed(event) {
  if (event.ctrlKey || event.altKey || event.metaKey || event.target.type === "text") return;
  const option = /^[1-9]$/.test(event.key) && form.querySelector(`[type=radio][value="${event.key}"]`);
  if (option) {
    option.focus();
    option.click();
  } else if (event.key === "Enter" && event.repeat) {
    event.preventDefault();
  } else if (event.key === "Enter" && event.target === document.body && !document.querySelector(".review")) {
    form.querySelector(".primary").click();
  }
}

function offerSpeech(button) {
  // An online voice would be sent the questions.
  const voices = () => speechSynthesis.getVoices().filter((voice) => voice.localService);
  voices(); // browsers load them at the first call
  button.hidden = false;
  button.addEventListener("click", () => {
    if (speechSynthesis.speaking) return speechSynthesis.cancel();
    const own = voices();
    const voice =
      own.find((each) => each.default) ?? own.find((each) => each.lang === navigator.language) ?? own[0];
    button.textContent = voice ? "Read aloud, or stop" : "This device has no voice of its own";
    if (!voice) return;
    for (const part of document.querySelectorAll("[data-spoken]")) {
      const utterance = new SpeechSynthesisUtterance(part.alt ?? spoken(part));
      utterance.voice = voice;
      speechSynthesis.speak(utterance);
    }
  });
  addEventListener("pagehide", () => speechSynthesis.cancel());
}

// As bare text, a half would be read as twelve.
function spoken(node) {
  if (node.nodeType === Node.TEXT_NODE) return node.data;
  const parts = [...node.childNodes].map(spoken);
  const between = { mfrac: " over ", msup: " to the power ", mroot: " to the root " }[node.localName];
  return (node.localName === "msqrt" ? "the square root of " : "") + parts.join(between ?? " ");
}

if (form) {
  for (const each of document.querySelectorAll('form[action="/"]')) {
    each.append(Object.assign(document.createElement("input"), { type: "hidden", name: "scripted", value: "1" }));
    each.addEventListener("submit", submitted);
  }
  addEventListener("keydown", pressed);
  addEventListener("online", pulse);
  addEventListener("pageshow", (event) => event.persisted && location.replace("/"));
  document.addEventListener("visibilitychange", pulse);
  setInterval(pulse, PULSE);
  if (countdown) {
    setInterval(showTime, 1000);
    form.addEventListener("change", pulse); // what is chosen counts if time runs out
  }
}
const speak = document.getElementById("speak");
if (speak && "speechSynthesis" in window) offerSpeech(speak);
