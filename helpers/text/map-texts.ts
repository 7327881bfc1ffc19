/** A copy of plain data in which every text is changed, however deep it lies. */
export function mapTexts<Data>(data: Data, change: (text: string) => string): Data {
  return JSON.parse(JSON.stringify(data), (_, value) => (typeof value === "string" ? change(value) : value));
}
