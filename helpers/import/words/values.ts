import type { Status } from "../../prd/types.ts";
import { wordTable } from "./table.ts";

const statusWord = wordTable<Status>({
  passed: `passed pass passes passing done complete completed closed finished resolved fixed shipped merged implemented
    released deployed delivered verified accepted terminé terminée fait fini fermé livré erledigt fertig umgesetzt abgeschlossen
    geschlossen hecho hecha completado completada terminado terminada finalizado finalizada cerrado concluído
    concluída feito fatto completato completata klaar gereed afgerond gotowe zrobione ukończone hotovo klar valmis
    tamamlandı готово выполнено сделано завершено закрыто виконано 完成 已完成 完了 済 済み 완료`,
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

const STATUS_SIGNS: readonly [RegExp, Status][] = [
  [/[✅✔✓☑☒]|\[[xX]\]/u, "passed"],
  [/[🚧🔄]/u, "in_progress"],
  [/[⛔🚫⏭⏸]/u, "blocked"],
  [/[⬜☐🔲❌⏳]|\[ \]/u, "todo"],
];

export function statusOfSign(text: string): Status | undefined {
  return STATUS_SIGNS.find(([sign]) => sign.test(text))?.[1];
}

/** These outweigh what follows them, as in `[ ] Complete` and `Partly done ✅`. */
const QUALIFIERS: readonly [RegExp, Status][] = [
  [/^[`*]*(?:\[ \]|[⬜☐🔲])/u, "todo"],
  [/^\P{L}*(?:partially|partly|mostly|almost|nearly) /iu, "in_progress"],
];

/** Reads `Done`, `✅`, and a status with a remark after it, such as `Blocked: no API key` or `Done in #12`. */
export function statusOf(text: string): Status | undefined {
  const start = text.slice(0, 80);
  const [opening = ""] = start.split(/[(:,;—–]| - | \d|\. | (?:in|on|at|by|via|as of) /);
  const status = (statusWord(start) ?? statusWord(opening))?.meaning ?? statusOfSign(start);
  return status === "passed" ? (QUALIFIERS.find(([form]) => form.test(start))?.[1] ?? status) : status;
}

const EVERYDAY =
  /^\W*(?:active|running|working|review|testing|partial|duplicate|removed|fixed|closed|verified|accepted|pass|dropped|rejected|release|new|open|draft|fail)/i;

/** The state that a heading or a tag names. Away from a status field, `Testing` or `Fixed` is just a word. */
export function statusOfCaption(text: string): Status | undefined {
  // `Delivered by mail` and `Done in bulk` may as well be subjects.
  return EVERYDAY.test(text.slice(0, 20)) || /^\P{L}*\p{L}+ (?:in|on|at|by|via) \D*$/u.test(text.slice(0, 80))
    ? undefined
    : statusOf(text.slice(0, 80).replace(/[^\p{L}\p{N}\p{P} ]|[[\]]/gu, ""));
}

const flagWord = wordTable({
  yes: "true yes y x 1 on oui vrai ja wahr sí verdadero sim verdadeiro vero tak да истина 是 はい 예",
  no: "false no n 0 off non faux nein falsch falso não nie nee нет ложь 否 いいえ 아니오",
});

export function flagOf(text: string): boolean | undefined {
  const word = flagWord(text);
  return word && word.meaning === "yes";
}

const priorityWord = wordTable({
  0: "critical highest urgent blocker critique kritisch crítica crítico критический 紧急 緊急 最高",
  1: "high must must-have major haute haut élevée hoch muss alta alto hoog wysoki высокий 高 높음",
  2: "medium med normal should should-have moyenne moyen mittel soll media medio średni средний 中 보통",
  3: "low could could-have minor nice-to-have basse bas faible niedrig kann baja bajo baixa bassa laag niski низкий 低 낮음",
  4: "lowest trivial wont wont-have someday",
});

/** Lowest first, from `2`, `P1`, `high` or `2 - High`. */
export function rankOf(text: string): number | undefined {
  const number = /^\W{0,4}?p?(-?\d{1,15}(?:\.\d{1,9})?)(?!\d)/i.exec(text)?.[1];
  const word = priorityWord(text) ?? priorityWord(/\p{L}+/u.exec(text)?.[0] ?? "");
  return (number ?? word) ? Number(number ?? word?.meaning) : undefined;
}

const noneWord = wordTable({
  none: "none no na nil null nothing tbd aucune aucun keine ninguna ninguno nenhuma nessuna geen brak нет 无 なし 없음",
});

export function meansNone(text: string): boolean {
  return !/[\p{L}\p{N}]/u.test(text) || noneWord(text.replace(/ [(—–-].*/s, "")) !== undefined;
}
