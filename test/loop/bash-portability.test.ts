// macOS has bash 3.2 and BSD tools, and shellcheck does not know what they lack or do otherwise.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { formatPrd } from "../../helpers/core/prd.ts";
import { createLoop } from "../support/loop.ts";
import { until } from "../support/sandbox.ts";
import { findTool, PROJECT_ROOT } from "../support/tools.ts";
import { expectExit } from "./scenario.ts";

/** One of these programs, where a command can start. */
const command = (names, rest = "") =>
  new RegExp(
    `(^|[;|&{!]|(?<!=)\\(|\\b(must|exec|then|do|else|if|while|until|run_filter|filter "\\S+") )\\s*(${names})(?![\\w=.:-])${rest}`,
  );
const withFlag = (names, flag) => command(names, `[^|;&]* (${flag})`);
const DECLARE = "declare|local|typeset";
const expansion = (rest) => new RegExp(`\\$\\{[!#]?(\\w+|[@*])(\\[[^\\]]*\\])?${rest}`);

// biome-ignore-start lint/suspicious/noTemplateCurlyInString: the samples are bash
const DENIED = [
  ["an associative array", withFlag(DECLARE, "-\\w*A"), "local -A seen"],
  ["a nameref", withFlag(DECLARE, "-\\w*n"), "declare -n list=$1"],
  ["declare -g, -l or -u", withFlag(DECLARE, "-\\w*[glu]"), "declare -gx name"],
  ["local -", /\blocal -(\s|;|$)/, "local -; set -f"],
  ["mapfile", command("mapfile|readarray"), "mapfile -t lines <file"],
  ["coproc", command("coproc"), "coproc jq ."],
  ["a case-changing expansion", expansion("[,^]"), 'echo "${name,,}"'],
  ["an @ expansion", expansion("@[A-Za-z]\\}"), "echo ${list[0]@Q}"],
  ["a negative subscript", /\$\{\w+\[ *-|\w\[-\d+\]=/, "echo ${list[-1]}"],
  ["a negative length", expansion(":[^-=+?}:][^}:]*: *-"), "echo ${text:1:-1}"],
  ["a step in a brace range", /\{\w+\.\.\w+\.\.\w+\}/, "echo {1..9..2}"],
  ["a flag to wait", withFlag("wait", "-[nfp]"), "wait -n"],
  ["|&", /\|&/, "make |& tee log"],
  ["&>>", /&>>/, "make &>>log"],
  ["a case that falls through", /;;?&/, "a) one ;;&"],
  ["a named descriptor", /(?<!\$)\{\w+\}[<>]/, "exec {fd}>file"],
  ["read -t with anything but whole seconds", withFlag("read", "-\\w*t (?![1-9]\\d* )"), "read -r -t 0.1 line"],
  ["read -N or -i", withFlag("read", "-\\w*[Ni]"), "read -rN 4 bytes"],
  ["printf's time format", /%-?\d*\([^)]*\)T/, "printf '%(%s)T' -1"],
  ["printf -v into an element", /printf -v ["']?\w+\[/, "printf -v 'list[1]' %s x"],
  ["a newer variable", /\b(BASHPID|BASHOPTS|BASH_ARGV0|EPOCHREALTIME|EPOCHSECONDS|SRANDOM)\b/, "echo $BASHPID"],
  ["a test with -v", /(\[|\btest|&&|\|\||!) -v /, "[[ -v name ]]"],
  ["a Unicode escape", /(?<![\w$\\)}])\$'[^']*\\[uU]/, "mark=$'\\u2713'"],
  ["a newer option", /shopt -s .*(globstar|lastpipe|inherit_errexit|globasciiranges)/, "shopt -s lastpipe"],
  ["set -u, which an empty array trips, or set -e", /\bset -(\w*[eu]\b|o (nounset|errexit))/, "set -eu"],
  ["a process substitution, which leaks a descriptor", /(^|\s)[<>]\(/, "read line < <(ls)"],
  [
    "a descriptor closed by the exec of a program, to which bash 3.2 hands a copy",
    /\bexec +[^\s\d<>][^;|]*\d[<>]&-/,
    'exec jq -f "$file" 7<&- 8>&-',
  ],
  ["$$ in a command substitution, which bash 4.4 joins to the next word", /\$\([^(].*\$\$ /, 'x=$(echo $$ "$y")'],
  ["case in a command substitution", /\$\([^)]*\bcase /, "x=$(case $1 in a) echo ;; esac)"],
  ["a command substitution over several lines", /\$\([^)]*$/, "x=$( # it's"],
  ["a regular expression that is not in a variable", /=~ (?!\$\w+[ )])/, '[[ $1 =~ "a"|b ]]'],
  ["quotes or & in a replacement", expansion("/[^}]*/[^}]*(?<!\\\\)[\"'&]"), 'x=${x//a/"$b"}'],
  [
    "a program that macOS lacks",
    command("timeout|setsid|flock|stdbuf|tac|nproc|realpath|shuf|truncate|sha\\d+sum|md5sum|gawk"),
    "must timeout 5 make",
  ],
  ["stat, whose flags differ", command("stat"), "mode=$(stat -c %a file)"],
  [
    "a long option to a system tool",
    withFlag("cp|mv|rm|ln|ls|mkdir|sed|sort|tail|head|tee|date", "--\\w"),
    "cp --parents a b",
  ],
  ["date -d", withFlag("date", "-\\w*[dI]"), "date -u -d @0"],
  ["nanoseconds", /%\d?N/, "date +%s%3N"],
  ["sed -i, -r, -u or -z", withFlag("sed", "-\\w*[iruz]"), "sed -i s/a/b/ file"],
  ["readlink -f", withFlag("readlink", "-\\w*[fem]"), "readlink -f file"],
  ["grep -P", withFlag("grep", "-\\w*P"), "grep -oP '\\d'"],
  ["a target flag", withFlag("cp|mv|ln", "-\\w*[tT]"), "mv -fT a b"],
  ["head with a negative count", withFlag("head", "-[cn] ?-"), "head -n -1"],
  ["GNU dd", withFlag("dd", "(status|iflag|oflag)="), "dd bs=1 status=none"],
  ["dd with a fixed count of reads, which BSD's gathers", withFlag("dd", "count=(?!1 )\\d"), "dd bs=512 count=64 >&8"],
  [
    "GNU awk",
    /\b(gensub|strftime|systime|asorti?)\(|\b(BEGINFILE|PROCINFO)\b|RS ?= ?"\\0"/,
    "awk 'BEGIN { RS = \"\\0\" }'",
  ],
  ["GNU cut or sort", withFlag("cut|sort", "-\\w*z"), "cut -z -f 2"],
  ["GNU find", withFlag("find", "-printf"), "find . -printf %p"],
  ["tee -p", withFlag("tee", "-p"), "tee -p log"],
  ["chmod --reference", withFlag("chmod", "--reference"), "chmod --reference=a b"],
];
// biome-ignore-end lint/suspicious/noTemplateCurlyInString: the samples are bash

const CODE = readFileSync(join(PROJECT_ROOT, "templates/ralph/ralph.sh"), "utf8")
  .replaceAll("\\\n", " ")
  .split("\n")
  .filter((line) => !/^\s*#/.test(line));

test.for(DENIED)("ralph.sh does without %s", ([, pattern, sample]) => {
  expect(sample).toMatch(pattern);
  expect(CODE.filter((line) => pattern.test(line))).toEqual([]);
});

describe.concurrent("where bash and jq differ from the other runtimes", () => {
  test("prd.json is written as JavaScript writes it", async (context) => {
    const night = createLoop(context, "sh");
    const text = fc.string({ unit: fc.constantFrom(..."a1 \"'\\\n\0\x1f\x7f[{é語😀/") });
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        fc.oneof(text, fc.double({ noNaN: true, noDefaultInfinity: true }), fc.constantFrom(null, true)),
        fc.array(tie("value")),
        fc.dictionary(fc.oneof(text, fc.nat(20).map(String)), tie("value")),
      ),
    }));
    const numbers = [1e-7, 1e-6, 0.000012, -0.00001, 1e17, 1.5e20, 1e21, 123456789012345680000];
    night.editPrd((prd) => Object.assign(prd, { numbers, extra: fc.sample(value, { seed: 1, numRuns: 60 }) }));
    const expected = night.prd();
    expectExit(await night.drive("mark", "US-001", "blocked"), 0);
    expected.userStories[0].status = "blocked";
    expect(night.read("prd.json")).toBe(formatPrd(expected));
  });

  test("what only jq takes for JSON is refused", async (context) => {
    const night = createLoop(context, "sh");
    const valid = night.read("prd.json");
    for (const word of ["nan", "01", "1.", ".5", "+1", "Infinity"]) {
      night.write("prd.json", valid.replace("{", `{"extra": ${word},`));
      expectExit(await night.drive("--dry-run"), 1, "prd.json is not valid JSON");
    }
  });

  test("a jq that ends its lines with CRLF, as on Windows, changes no text", async (context) => {
    const description = "one\ntwo\r\nthree\n";
    const night = createLoop(context, "sh", { stories: [{ description }] });
    const expected = night.read("prd.json").replace('"todo"', '"passed"');
    night.addProgram("jq", `"${findTool("jq")}" "$@" | awk '{ printf "%s\\r\\n", $0 }'`);
    expectExit(await night.drive(), 0);
    expect(night.briefOf(1)).toContain(description);
    expect(night.read("prd.json")).toBe(expected);
  });

  test("the user's variables keep their values, also where the driver uses the name", async (context) => {
    const night = createLoop(context, "sh", { moves: ['env >"$STAGE/env"; finish'] });
    const env = { PROMPT: "$P$G", LC_ALL: "POSIX", found: "(a b)", log: "mine", scratch: "/nowhere", open_run: "1" };
    expectExit(await night.launch([], { env }).finished, 0);
    const pairs = Object.entries(env).map((pair) => pair.join("="));
    expect(night.staged("env").split("\n")).toEqual(expect.arrayContaining(pairs));
  });

  test("names that git puts in quotes are listed, resumed, shared and parked as they are", async (context) => {
    const names = ["back\\slash %s", "line\nbreak", 'quo"te', "tab\t\x01é"];
    const shared = 'shared "file"';
    const lines = (first, last) => `${first}\n${"same\n".repeat(9)}${last}\n`;
    const draft = names.map((name) => `work '${name}'`).join("; ");
    const moves = [`edit '${shared}' s/first/agent/; commit`, draft, "mark blocked"];
    const night = createLoop(context, "sh", { moves });
    night.write(shared, lines("first", "last"));
    night.commitAll("Scaffold");
    await night.drive("1");
    night.write(shared, lines("agent", "user"));
    night.commitAll("Mine");
    await night.drive("1");
    expectExit(await night.drive(), 2, "    back\\slash %s\n", `alone:\n    ${shared}\n`);
    expect(night.events("iteration")[2].files).toEqual([...names, shared].sort());
    expect([names.filter(night.exists), night.read(shared)]).toEqual([[], lines("first", "user")]);
    night.git("cherry-pick", night.refs("parked")[0]);
    expect(names.filter(night.exists)).toEqual(names);
  });

  test("a child gets no pipe of the driver's but the one for its output", async (context) => {
    if (process.platform !== "linux") context.skip("the descriptors are read from /proc");
    const list = 'ls -l /proc/$$/fd/ >"$STAGE/listing"; grep "> .*ralph-[0-9]" "$STAGE/listing" >>"$STAGE/pipes"';
    const night = createLoop(context, "sh", { checks: [], moves: [`${list}; finish`] });
    expectExit(await night.drive(), 0);
    expect(new Set(night.staged("pipes").match(/ralph-[\d-]+/g)).size).toBe(1);
  });

  test("with BSD's dd and ps, output is live, the lock holds, and no process is left", async (context) => {
    if (process.platform !== "linux") context.skip("the stand-ins are made of GNU's tools");
    const move = `printf half; setsid sleep 300 & echo $! >>"$STAGE/pids"; hang`;
    const night = createLoop(context, "sh", { tools: ["setsid", "ps"], moves: [move] });
    night.env.OSTYPE = "darwin24";
    night.addProgram("dd", `[ "$2" = count=1 ] || set -- "$@" iflag=fullblock; exec "${findTool("dd")}" "$@"`);
    night.addProgram("ps", `[ "$2" != -E ] || { shift 2; set -- axeww "$@"; }; exec "${findTool("ps")}" "$@"`);
    const { child, finished, seen } = await night.launchUntilHanging();
    await until(() => seen().includes("half"), "the half line");
    expect(night.readJson(".ralph/.lock").started).toMatch(/^\w{3} \w{3} +\d+ [\d:]+ \d{4}$/);
    expectExit(await night.drive(), 1, "already running");
    child.kill();
    expectExit(await finished, 143);
    expect(night.survivors()).toEqual([]);
  });

  test("a write to /dev/stderr keeps the log, and half a line is shown without its end", async (context) => {
    const night = createLoop(context, "sh", { moves: ["echo first; printf half >/dev/stderr; hang"] });
    const { child, finished, seen } = await night.launchUntilHanging();
    await until(() => seen().includes("first\nhalf"), "the half line");
    child.kill();
    expectExit(await finished, 143);
    expect(night.read(night.events("iteration")[0].log)).toBe("first\nhalf");
  });
});
