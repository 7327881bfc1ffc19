import { StringDecoder } from "node:string_decoder";

const LONGEST_LINE = 4000;

/** Gathers a stream's pieces into whole lines, so that two lanes never share one. */
export class WholeLines {
  private decoder = new StringDecoder();
  private rest = "";

  /** The lines that these bytes complete, without the last line break. */
  take(bytes: Buffer): string | undefined {
    const text = this.rest + this.decoder.write(bytes);
    const end = text.lastIndexOf("\n");
    this.rest = text.slice(end + 1, end + 1 + LONGEST_LINE);
    return end < 0 ? undefined : text.slice(0, end);
  }
}
