const PARSE_IN_PYTHON = `"import json; json.load(open('prd.json'))"`;

/** How earlier releases and meta-ralph had a prompt check that prd.json parses. */
export const OLD_VALIDITY_CHECKS = [
  `python -c ${PARSE_IN_PYTHON}`,
  `python3 -c ${PARSE_IN_PYTHON}`,
  `uv run --no-project python -c ${PARSE_IN_PYTHON}`,
];
