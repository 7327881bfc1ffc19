import assert from "node:assert";
import { test } from "node:test";
import { format } from "../format.js";

test("always shows the cents", () => assert.equal(format(300), "$3.00"));
