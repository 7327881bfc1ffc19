import { wordTable } from "./table.ts";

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
