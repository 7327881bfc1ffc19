import { main } from "../../cli/main.ts";

// The bundle's other chunks import this one, so they could never load while it awaited them.
void main(process.argv.slice(2));
