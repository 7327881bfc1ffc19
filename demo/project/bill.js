// Usage: node bill.js PRICE...
import { parseArgs } from "node:util";
import { format } from "./format.js";

const options = {};
const given = parseArgs({ options, allowPositionals: true });
const total = given.positionals.reduce((cents, price) => cents + Math.round(price * 100), 0);
console.log(format(total));
