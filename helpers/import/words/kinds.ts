// Two documents can have one shape and differ only in a word: `Task 1` over its steps, `Phase 1` over its tasks.
// These words settle such ties. Where a word is not here, the shape decides alone.
import { wordTable } from "./table.ts";

const KINDS = {
  story: `story stories user-story user-stories us task tasks todo todos backlog ticket tickets issue issues work-item
    work-items action-items bug bugs use-case récit récits tâche tâches à-faire aufgabe aufgaben historia historias
    historia-de-usuario historias-de-usuario hu tarea tareas pendientes tarefa tarefas storia storie attività taak
    taken verhaal verhalen tehtävä görev feladat oppgave opgave zadanie zadania úkol úkoly uppgift задача задачи история истории завдання бэклог 任务 任務 故事 用户故事 待办
    タスク ストーリー ユーザーストーリー バックログ やること 작업 스토리 할-일`,
  feature: `requirement requirements feature features item items exigence fonctionnalité fonctionnalités anforderung
    funktion requisito funcionalidad funcionalidade требование 需求 功能 要件 機能 요구사항`,
  group: `phase phases epic epics sprint sprints milestone milestones stage wave iteration week day month quarter release
    track tier batch priority p m now part group épopée jalon lot semaine itération meilenstein woche fase etapa épica
    épico hito semana etap faza aşama vaihe fázis fáze giai-đoạn tahap φάση مرحلة المرحلة етап фаза этап спринт эпик 阶段 階段 迭代 周 フェーズ エピック スプリント 단계`,
  part: `ac ca ak criterion criteria scenario scénario szenario escenario cenário сценарий 场景 シナリオ tc test test-case
    subtask step étape schritt paso passo stap krok шаг 步骤 步 ステップ 手順`,
  aside: `fr nfr sc nf rf rnf br adr dr rfc cve utf iso sha q v r risk goal g kr kpi metric okr objective option alternative approach
    decision question assumption principle rule tip note example figure table appendix chapter section lesson
    exercise version problem finding constraint persona chapitre exemple annexe kapitel abschnitt beispiel anhang ziel
    risiko capítulo sección ejemplo opción opção objetivo capitolo hoofdstuk rozdział глава раздел пример вариант 章 节`,
};

export type Kind = keyof typeof KINDS;

const lookUp = wordTable(KINDS);

export function exactKindOf(name: string): Kind | undefined {
  return lookUp(name.slice(0, 80).replace(/\d/g, ""))?.meaning;
}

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

const asideHeading = wordTable({
  aside: `non-goals out-of-scope not-in-scope goals objectives success-metrics metrics kpis success-criteria
    measurable-outcomes open-questions questions risks assumptions constraints definition-of-done definition-of-ready
    functional-requirements non-functional-requirements notes references glossary contents table-of-contents legend
    prerequisites review-checklist review-acceptance-checklist execution-status changelog attendees agenda your-task
    hors-périmètre objectifs risques questions-ouvertes nicht-ziele ziele risiken offene-fragen fuera-de-alcance
    objetivos riesgos fora-do-escopo riscos цели риски 非目标 目标 风险 対象外 目的`,
});

/** Whether a heading says that the lists under it are about the work rather than the work itself. */
export function isAsideHeading(heading: string): boolean {
  const name = heading.slice(0, 80).replace(/^\P{L}+|[(（].*/gu, "");
  // `Open questions / decisions` goes by its start. `Notes and tags` may be a part of the product.
  const start = /^(\S+ \S+|risks?)(?: (?:and|for|[&/]) |:)/i.exec(name)?.[1] ?? "";
  return (asideHeading(name) ?? asideHeading(start)) !== undefined;
}

/** Whether a heading calls what is under it a plan of work. */
export function namesPlan(heading: string): boolean {
  return /(?<!test )\b(?:plan|plano|piano|roadmap)\b|план|计划|計画/i.test(heading.slice(0, 100));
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
