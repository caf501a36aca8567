"""Adaptive testing over arrays whose first axis is the student. Start reading at `engine`.

After each answer, the engine adds it to the `answer_log`, updates the running estimate
(`estimators`), asks whether the sitting ends (`stopping`, `classification`), and if not chooses
the next question (`selection`). `scoring` measures answers that are already given. `simulation`
puts made-up students through the engine, and `figures` sums up how they fared.

Words used throughout:
    arrays    the bank as `BankArrays`. A question is its position in the bank.
    rows      ascending indices of students in the batch. An array beside it has an entry for each.
    step      how many questions a student has answered, unscored ones too.
    length    how many of those are scored.
    aim       the ability that the next question should be matched to.
    uniform   a seeded random number in [0, 1).
    θ, b      ability and difficulty, in logits. Only a `Design` and `Figures` are in units.
"""
