// Names of a story's fields. A field with a name that is not here stays in the description.
import { fold, wordCount } from "../strings.ts";
import { type Entry, wordTable } from "./table.ts";

const NAMES = {
  id: `issue-key identifier story-id task-id us-id feature-id ticket-id number iid id key issue-id item-id card-id
    work-item-id uid no nr num ref code slug numéro nummer número clave 编号 序号 番号 번호 номер`,
  title: `title story-title task-title task-name story-name card-name item-name title-1 title-2 title-3 title-4 summary name subject headline task
    story feature item todo ticket issue titre tâche nom résumé intitulé libellé titel aufgabe zusammenfassung título
    tarea tarefa nombre nome resumen resumo historia titolo attività taak naam tytuł zadanie nazwa název rubrik
    otsikko başlık название заголовок задача назва 标题 標題 名称 任务 タイトル 件名 タスク 名前 제목 작업`,
  description: `description desc user-story body details detail content text card-description goal objective prompt
    what requirement beschreibung descripción descrição descrizione beschrijving omschrijving opis popis beskrivning
    kuvaus açıklama historia-de-usuario описание опис 描述 说明 用户故事 説明 ユーザーストーリー 概要 詳細 内容 설명`,
  /** The three clauses of a story's sentence, where each has a column. */
  role: "as-a as-an as role en-tant-que als como come jako как",
  want: "i-want i-want-to want je-veux möchte-ich ich-möchte quiero quero voglio chcę я-хочу",
  benefit: "so-that so-that-i-can benefit afin-de damit para per aby чтобы",
  criteria: `acceptance-criteria criteria ac acs acceptance done-when definition-of-done dod success-criteria
    exit-criteria done-criteria completion-criteria conditions-of-satisfaction criterios critères kriterien criteri
    fertig-wenn terminé-quand 完了条件 完成标准 完成条件 완료-조건`,
  /** How to tell that it works. These are the criteria of a story that has no others. */
  verify: `verify verification validation validate test-strategy expected expected-result expected-outcome automated
    automated-verification how-to-verify independent-test independent-tests independent-test-criteria`,
  steps: `steps subtasks children checklist checklists check-items items tasks tasks-subtasks test-steps test-cases tests scenarios
    requirements todos étapes schritte pasos passos шаги 步骤 手順`,
  status: `status state story-status task-status progress resolution state-reason statut état zustand estado
    situação stato stan stav tila durum статус состояние 状态 狀態 状態 ステータス 상태`,
  /** A board's column, which may name a state or anything else. */
  column: "column list list-name stage section-column",
  done: `passes passed pass passing done is-done completed is-completed complete is-complete finished implemented checked
    closed resolved completed-at closed-at terminé fait erledigt fertig hecho completado concluído feito completato
    klaar выполнено готово 完成 完了 완료`,
  started: "in-progress is-in-progress started",
  skip: "skip skipped is-skipped blocked is-blocked disabled cancelled canceled deferred wontfix archived",
  priority: `priority prio pri order rank moscow importance priorité priorität prioridad prioridade priorità prioriteit
    priorytet приоритет 优先级 優先度 우선순위`,
  dependsOn: `depends-on depends dependencies dependency deps blocked-by blocked-on is-blocked-by blockers requires needs after
    prerequisites prereqs predecessors depends-on-id depends-on-ids inward-issue-link-blocks issue-links
    dépend-de dépendances abhängig-von abhängigkeiten hängt-ab-von depende-de dependencias dipende-da dipendenze afhankelijk-van zależy-od zależności
    зависит-от зависимости 依赖 依存 依存関係 의존성`,
  notes: `notes note comments comment remarks completion-notes skip-reason skipped-reason blocked-reason block-reason
    remarques commentaire notizen anmerkungen bemerkung
    kommentar notas observações примечания 备注 備考 メモ 비고`,
  closeReason: "close-reason closed-reason closing-reason closure-reason close-note resolution-reason reason",
  commands: `checks check test-command test-commands verify-command verify-commands verification-command check-command
    validation-commands verification-commands quality-gates quality-checks gates test-cmd lint-command build-command
    typecheck-command`,
  model: "model",
  milestone:
    "milestone epic epic-link phase sprint iteration fix-version jalon meilenstein hito fase 里程碑 マイルストーン",
  timeoutSeconds: "timeout-seconds",
  complexity: "complexity",
  parent: "parent parent-id parent-key parent-issue parent-task parent-summary parent-item",
  type: "type issue-type work-item-type item-type kind labels label tags",
  /** What a tracker keeps for itself. It is left out, and the account names it. */
  bookkeeping: `assignee assignees assigned-to owner author reporter creator user watchers votes estimate points story-points
    url self created updated due due-date due-complete date-last-activity short-link short-url cover limits subscribed
    date last-run color pos badges reactions reaction-groups version total $schema`,
};

export type Field = keyof typeof NAMES;

const lookUp = wordTable(NAMES);
/** `Acceptance scenarios` names criteria. `Verify acceptance criteria` and `Write acceptance tests` are work. */
const ENGLISH_ACCEPTANCE = /^(?:user|story|task|feature|overall|final|global|functional|technical|key)?acceptance/;
const OTHER_ACCEPTANCE =
  /accept(?:at|ans)|akzeptanz|abnahme|acepta|aceita|aceite|accettaz|akcepta|приемк|прииман|验收|驗收|受け?入れ?|kabul|hyvaksym|elfogad|αποδοχ|chapnhan|penerimaan|قبول/;
const KOREAN_ACCEPTANCE = /(?:인수|수용|수락|승인) ?(?:조건|기준)/;

export function fieldNamed(name: string): Entry<Field> | undefined {
  if (name.length > 80) return undefined;
  if (/^\s*[#№]\s*$/.test(name)) return { meaning: "id", place: 50 };
  // Trackers wrap a name, as in `Custom field (Acceptance Criteria)`, and people add to one: `Status (May)`.
  const bare = /^custom field ?[(（](.*)[)）]/i.exec(name)?.[1] ?? name.replace(/[(（].*/, "");
  const known = lookUp(name) ?? lookUp(bare);
  if (known) return known;
  const folded = fold(bare);
  const namesAcceptance =
    ENGLISH_ACCEPTANCE.test(folded) || OTHER_ACCEPTANCE.test(folded) || KOREAN_ACCEPTANCE.test(bare);
  return namesAcceptance && wordCount(bare) <= 6 ? { meaning: "criteria", place: 0 } : undefined;
}

export function fieldOf(name: string): Field | undefined {
  return fieldNamed(name)?.meaning;
}

const WORK_FIELDS: readonly (Field | undefined)[] = [
  "priority",
  "dependsOn",
  "criteria",
  "want",
  "milestone",
  "complexity",
];
const workWord = wordTable({
  work: "assignee assignees assigned-to owner estimate effort points story-points branch pr",
});

/** A field that a piece of work has, and the product's own data seldom does. */
export function tracksWorkOnly(name: string): boolean {
  // `Order` is a priority only among stories.
  return workWord(name) !== undefined || (WORK_FIELDS.includes(fieldOf(name)) && fold(name) !== "order");
}
