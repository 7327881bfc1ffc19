import type { Status } from "../../backlog/types.ts";
import { wordTable } from "./table.ts";

const DONE = `done complete completed finished terminé terminée fait fini erledigt fertig abgeschlossen hecho hecha completado
  completada terminado terminada finalizado finalizada concluído concluída feito fatto completato completata klaar gereed
  afgerond gotowe zrobione ukończone hotovo klar valmis tamamlandı готово выполнено сделано завершено виконано 完成 已完成 完了 済 済み 완료`;

const stateWord = wordTable<Status>({
  passed: `${DONE} passed pass passes passing closed resolved fixed shipped merged implemented released deployed delivered
    verified fermé livré umgesetzt geschlossen cerrado закрыто`,
  in_progress: `in-progress doing started active wip ongoing running working review in-review
    ready-for-review code-review testing in-development partial en-cours in-arbeit in-bearbeitung en-curso
    en-progreso em-andamento em-progresso in-corso bezig w-toku pågår в-работе в-процессе 进行中 進行中 対応中 作業中 진행-중`,
  blocked: `blocked skipped skip cancelled canceled wontfix wont-do wont-have will-not-do not-planned deferred on-hold
    paused postponed dropped abandoned rejected duplicate obsolete removed icebox bloqué annulé reporté blockiert
    verworfen zurückgestellt bloqueado bloqueada cancelado cancelada bloccato annullato geblokkeerd zablokowane
    заблокировано отменено 阻塞 已取消 保留 中止 보류`,
  todo: `todo open opened pending new backlog ready not-started planned draft approved queued next later unstarted
    incomplete not-done not-implemented failing failed reopened unresolved triage ready-for-dev selected-for-development à-faire ouvert
    offen zu-erledigen geplant pendiente por-hacer abierto pendente a-fazer da-fare aperto te-doen do-zrobienia
    открыто новая к-выполнению 待办 未开始 未完成 未着手 未対応 未完了 할-일 대기`,
});

/** Away from a status field, these words say nothing of a story: `List orders (shipped)`, `## Testing`. */
const everydayWord = wordTable({
  everyday: `active running working review testing partial duplicate removed dropped rejected new draft approved failing
    failed incomplete`,
});
const doneWord = wordTable({ done: DONE });

const SIGNS: readonly [RegExp, Status][] = [
  [/^\W{0,4}?(?:[✅✔✓☑☒]|\[[xX]\])/u, "passed"],
  [/^\W{0,4}?[🚧🔄]/u, "in_progress"],
  [/^\W{0,4}?[⛔🚫⏭⏸]/u, "blocked"],
  [/^\W{0,4}?(?:[⬜☐🔲❌⏳📋]|\[ \])/u, "todo"],
];

/** What takes a "done" back: `Done (backend only)`, `Done?`, `Complete: 2/5`. */
const RESERVATION =
  /\b(?:except|but|not|only|pending|awaiting|needs?|partial|partially|partly|missing|remaining)\b|\?|\b\d\d?%|[ (](\d+)(?:\/| of )(?!\1\b)\d+\b(?!\/)/i;

/** The state of the sign that the text opens with. */
export function statusOfSign(text: string): Status | undefined {
  return SIGNS.find(([sign]) => sign.test(text))?.[1];
}

/** Whether the text is a state and nothing more. */
export function isStateAlone(text: string): boolean {
  return stateWord(text) !== undefined || /^\P{L}{0,6}$|^\W?\[x\]\W?$/iu.test(text);
}

const wordsOf = (text: string): string => text.slice(0, 100).replace(/^\W{0,2}\[[ xX]\]|^[^\p{L}\p{N}]+/u, "");
const openingOf = (words: string): string =>
  words.split(/[(:,;—–]| - | \d|\. | (?:in|on|at|by|via|as of|and) /)[0] ?? "";

/** Reads a status field: `Done`, `✅`, or a state with a remark, such as `Blocked: no API key` or `Done in #12`. */
export function statusOf(text: string): Status | undefined {
  const words = wordsOf(text);
  const sign = statusOfSign(text);
  const status = (stateWord(words) ?? stateWord(openingOf(words)))?.meaning;
  if (/^(?:partially|partly|mostly|almost|nearly) /i.test(words)) return "in_progress";
  // `✅ Ready to build` is not done.
  if (!status) return sign === "passed" && /^\p{L}/u.test(words) ? undefined : sign;
  if (status !== "passed") return status;
  // Nor is `[ ] Complete`, `Done, except for the tests`, or the values that a field may take: `done, open`.
  const isQualified = RESERVATION.test(words) || (stateWord(words.split(",")[1] ?? "")?.meaning ?? status) !== status;
  return isQualified ? undefined : (sign ?? status);
}

/** Reads a heading or a tag on a title, where only a word that plainly says "done" means passed. */
export function statusOfCaption(text: string): Status | undefined {
  const words = wordsOf(text).replace(/ (?:tasks|items|stories|work)$/i, "");
  const opening = openingOf(words);
  // `Done in bulk` and `Complete: the form` may as well be subjects. A date after the word is not.
  const isDone = doneWord(words) ?? (/\b20\d\d\b/.test(words) && doneWord(opening));
  const status = statusOf(words);
  return everydayWord(opening) || (status === "passed" && !isDone) ? undefined : status;
}
