"""Questions as people type them: Aiken, Word, Markdown, a website or a chatbot."""
