// Preloaded into a generator: sends it a signal just before its nth file operation, counted from the staging folder's making.
const fs = require("fs-extra");

const [signal, at] = process.env.SIGNAL_AT.split(" ");
let count = 0;
for (const name of Object.keys(fs).filter((key) => key.endsWith("Sync") && typeof fs[key] === "function")) {
  const real = fs[name];
  fs[name] = (...args) => {
    if (count > 0 || name === "mkdirSync") count++;
    if (count === Number(at) || (at === name && count > 0)) process.kill(process.pid, signal);
    return real(...args);
  };
}
