// Preloaded into a generator: sends it a signal just before its nth change to a file, counted from the staging folder's making.
const fs = require("node:fs");

const [signal, at] = process.env.SIGNAL_AT.split(" ");
let count = 0;
for (const verb of ["mkdir", "writeFile", "fsync", "chmod", "copyFile", "rename", "rm"]) {
  const name = `${verb}Sync`;
  const real = fs[name];
  fs[name] = (...args) => {
    if (count > 0 || /\.ralph-\d+\.tmp/.test(args[0])) count++;
    if (count === Number(at) || (at === name && count > 0)) process.kill(process.pid, signal);
    return real(...args);
  };
}
