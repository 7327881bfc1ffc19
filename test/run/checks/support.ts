export const WORDS = '. "$STAGE/vocabulary"';
export const NOTE_COMMIT = 'git rev-parse HEAD >>"$STAGE/checked"';
export const once = (name) => `mkdir "$STAGE/${name}" 2>/dev/null`;
export const checked = (run) => run.staged("checked").trim().split("\n");
export const attemptsOf = (run, id) =>
  run
    .events("iteration")
    .filter(({ story }) => story === id)
    .map(({ attempt, outcome }) => `${attempt} ${outcome}`);
