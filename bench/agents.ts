// Scripts that stand in for a builder and a reviewer.

// A text edit stands in for `mark`, so that the figures are the loop's own and not the start of a driver.
const MARK = `sed -i "/\\"id\\": \\"$RALPH_STORY_ID\\"/,/status/s/\\"todo\\"/\\"passed\\"/" prd.json`;
export const FINISH = `echo x >$RALPH_STORY_ID.txt; ${MARK}; git add -A; git commit -qm "feat: add ($RALPH_STORY_ID)"`;
export const APPROVE = `exec sed -i 's/null/true/; s/""/"Seen"/' "$RALPH_VERDICT"`;
