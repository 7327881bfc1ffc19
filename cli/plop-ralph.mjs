#!/usr/bin/env node
import { jiti } from "../helpers/jiti.mjs";

const { main } = await jiti.import(new URL("main.ts", import.meta.url).href);
await main(process.argv.slice(2));
