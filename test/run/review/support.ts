/** A project whose tests are scripts in tests/, and whose function is lib/add.sh. */
export function withTests(run) {
  run.write("lib/add.sh", "echo $(($1 + $2))\n");
  run.write("tests/add.sh", '[ "$(sh lib/add.sh 1 2)" = 3 ]\n');
  run.write(
    "check.sh",
    'echo >>"$STAGE/check-runs"; for test in tests/*.sh; do sh "$test" || { echo "$test failed"; exit 1; }; done\n',
  );
  run.commitAll("Add");
  return run;
}
export const FEATURE = `echo 'echo $(($1 * 2))' >lib/$ID.sh; echo "[ \\"\\$(sh lib/$ID.sh 2 2>/dev/null)\\" = 4 ]" >tests/$ID.sh`;
export const HIDE_A_BREAK = "echo 'echo 0' >lib/add.sh; edit tests/add.sh 's/= 3/= 0/'";
