import fc from "fast-check";
import { expect, test } from "vitest";
import { nextSlots, renumber } from "../../helpers/backlog/numbering.ts";

test.for([
  [[], ["US-001", "US-002"]],
  [
    ["US-099", "US-002"],
    ["US-100", "US-101"],
  ],
  [["US-998"], ["US-999", "US-1000"]],
  [
    ["US-1234", "US-999"],
    ["US-1235", "US-1236"],
  ],
  [
    ["US-00007", "US-010"],
    ["US-00011", "US-00012"],
  ],
  [["US-9007199254740993"], ["US-9007199254740994", "US-9007199254740995"]],
])("after %j come %j", ([ids, next]) => {
  expect(
    nextSlots(
      ids.map((id) => ({ id, priority: 1 })),
      2,
    ).map(({ id }) => id),
  ).toEqual(next);
});

test("new ids and priorities count up from the highest, and ids never get narrower", () => {
  const slot = fc.record({ id: fc.stringMatching(/^US-[0-9]{3,20}$/), priority: fc.integer({ min: 1 }) });
  const numberOf = (id) => BigInt(id.slice(3));
  const property = fc.property(fc.array(slot, { minLength: 1 }), fc.integer({ min: 1, max: 20 }), (existing, count) => {
    const highest = existing.map(({ id }) => numberOf(id)).sort((one, other) => Number(other - one))[0];
    const slots = nextSlots(existing, count);
    expect(slots).toHaveLength(count);
    for (const [index, { id, priority }] of slots.entries()) {
      expect(numberOf(id)).toBe(highest + BigInt(index + 1));
      expect(priority).toBe(Math.max(...existing.map((old) => old.priority)) + index + 1);
      expect(id).toHaveLength(Math.max(...existing.map((old) => old.id.length), `US-${numberOf(id)}`.length));
    }
  });
  fc.assert(property, { seed: 20310203 });
});

test("renumbering keeps dependencies on old and moved stories, and drops those on removed ones", () => {
  const stories = [
    { id: "US-004", dependsOn: ["US-001", "US-002", "US-003"] },
    { id: "US-002", dependsOn: ["US-003"] },
  ];
  expect(renumber([{ id: "US-001", priority: 7 }], stories)).toStrictEqual([
    { id: "US-002", priority: 8, dependsOn: ["US-001", "US-003"] },
    { id: "US-003", priority: 9 },
  ]);
});
