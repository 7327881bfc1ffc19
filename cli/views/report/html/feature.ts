import { basename } from "node:path";
import { imageAsUrl } from "../../../../helpers/history/evidence.ts";
import { describeAcceptance, verdictOn } from "../feature.ts";
import type { Report } from "../model.ts";
import { html, type Markup } from "./markup.ts";

function list(heading: string, items: string[]): Markup | false {
  return (
    items.length > 0 && html`<h3>${heading}</h3><ul>${items.map((item) => html`<li><bdi>${item}</bdi></li>`)}</ul>`
  );
}

export function featureSection({ feature, stories }: Report, root: string): Markup | undefined {
  if (!feature) return undefined;
  const storyLink = (id: string): Markup => {
    const commit = stories.find((story) => story.id === id)?.commit;
    return html` · <a href="#${id}">${id}</a>${commit && html` <code>${commit.slice(0, 7)}</code>`}`;
  };
  const items = feature.requirements.map(
    (one) => html`<li><bdi>${one.text}</bdi><br>
      <strong class="${one.met ? "good" : one.met === false ? "bad" : "warn"}">${verdictOn(one)}</strong>${one.stories.map(storyLink)}
      ${one.evidence && html`<p class="quiet"><bdi>${one.evidence}</bdi></p>`}</li>`,
  );
  const images = (feature.acceptance?.images ?? []).map(
    (image) =>
      html`<figure><img alt="${basename(image)}" src="${imageAsUrl(root, image)}"><figcaption>${basename(image)}</figcaption></figure>`,
  );
  return html`<section id="requirements"><div class="heading"><h2>Requirements</h2><p class="quiet">${describeAcceptance(feature)}</p></div>
    <div class="card"><ol>${items}</ol>${list("Assumed, and never confirmed by you", feature.assumptions)}${list("Not built, on purpose", feature.nonGoals)}${images}</div></section>`;
}

export function followUpSection({ followUps }: Report): Markup | undefined {
  if (!followUps.length) return undefined;
  const items = followUps.map(
    ({ number, story, text }) =>
      html`<li value="${number}"><bdi>${text}</bdi> <span class="quiet">${story}</span></li>`,
  );
  return html`<section id="follow-ups"><div class="heading"><h2>Follow-ups</h2>
    <p class="quiet">To make one a story: <code>plop-ralph follow-up N</code></p></div><div class="card"><ol>${items}</ol></div></section>`;
}
