// Two documents can have one shape and differ only in a word: `Task 1` over its steps, `Phase 1` over its tasks.
// These words settle such ties. Where a word is not here, the shape decides alone.
import { wordTable } from "./table.ts";

const KINDS = {
  story: `story stories user-story user-stories us task tasks todo todos backlog ticket tickets issue issues work-item
    work-items action-items bug bugs use-case récit récits tâche tâches à-faire aufgabe aufgaben historia historias
    historia-de-usuario historias-de-usuario hu tarea tareas pendientes tarefa tarefas storia storie attività taak
    taken verhaal verhalen tehtävä görev feladat oppgave opgave zadanie zadania úkol úkoly uppgift задача задачи история истории завдання бэклог 任务 任務 故事 用户故事 待办
    タスク ストーリー ユーザーストーリー バックログ やること 작업 스토리 할-일`,
  requirement: `requirement requirements fr req rf ef feature features item items exigence fonctionnalité fonctionnalités anforderung
    funktion requisito funcionalidad funcionalidade требование 需求 功能 要件 機能 요구사항`,
  group: `phase phases epic epics sprint sprints milestone milestones stage wave iteration week day month quarter release
    track tier batch priority p m now part group épopée jalon lot semaine itération meilenstein woche fase etapa épica
    épico hito semana etap faza aşama vaihe fázis fáze giai-đoạn tahap φάση مرحلة المرحلة етап фаза этап спринт эпик 阶段 階段 迭代 周 フェーズ エピック スプリント 단계`,
  step: "subtask step étape schritt paso passo stap krok шаг 步骤 步 ステップ 手順",
  criterion:
    "ac ca ak criterion criteria scenario scénario szenario escenario cenário сценарий 场景 シナリオ tc test test-case",
  aside: `nfr sc nf rnf br adr dr rfc cve utf iso sha q v r risk goal g kr kpi metric okr objective option alternative approach
    decision question assumption principle rule tip note example figure table appendix chapter section lesson
    exercise version problem finding constraint persona chapitre exemple annexe kapitel abschnitt beispiel anhang ziel
    risiko capítulo sección ejemplo opción opção objetivo capitolo hoofdstuk rozdział глава раздел пример вариант 章 节`,
};

export type Kind = keyof typeof KINDS;

const lookUp = wordTable(KINDS);

/** What a word names. Of several words, such as `Implementation Tasks`, the last and then the first is tried. */
export function kindOf(name: string): Kind | undefined {
  const words = name
    .slice(0, 80)
    .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
    .match(/\p{L}+/gu);
  if (!words || words.length > 4) return undefined;
  // Abbreviations such as `US` and `P` count only when they stand alone.
  const ends = [words.at(-1) ?? "", words[0]].filter((word) => !/^[a-z]{1,3}$/i.test(word));
  return [words.join(""), ...ends].map(lookUp).find((entry) => entry !== undefined)?.meaning;
}

const STORY_SENTENCE = new RegExp(
  [
    "^as (?:an?|the) .{1,120}\\b(?:i|we)(?: want| need| can| would|['’]d| should| must| wish| expect)",
    "^en tant qu.{1,120}\\b(?:je |j['’]|nous )",
    "^als .{1,120}(?:möchte|will|kann|wil|kan) (?:ich|ik)",
    "^(?:eu,? |yo,? )?como .{1,120}(?:quiero|necesito|deseo|puedo|quero|preciso|gostaria|desejo)",
    "^(?:come|in qualità di) .{1,120}(?:voglio|vorrei|desidero)",
    "^jako .{1,120}(?:chcę|chci)",
    "^som .{1,120}(?:vill|vil) (?:jag|jeg)",
    "^(?:я,? )?(?:как|як) .{1,120}хочу",
    "^作[为為].{1,60}我",
    "として[、,].{1,120}たい",
    "로서.{1,120}싶",
  ].join("|"),
  "iu",
);

/** `As a …, I want …`, in any of a dozen languages. */
export function isStorySentence(text: string): boolean {
  return STORY_SENTENCE.test(text.slice(0, 300).replace(/[*_]/g, "").replaceAll("\n", " "));
}
