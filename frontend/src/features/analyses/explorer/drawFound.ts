import { toPixel, toPixelLines, type Viewport } from "../../../render/viewport";
import { type Choice, GREY, type Mark, PLAIN, type Route } from "./found";

export interface Shown {
  marks: Mark[];
  routes: Route[];
  choice: Choice;
  colours: Map<string, string>;
  choosing: boolean;
}

const INK = "#0b1320";
const FEW = 12;

/** With marks or a choice, only the chosen routes have their colours. A group of few routes is drawn bold, on top. */
export function drawFound(
  context: CanvasRenderingContext2D,
  view: Viewport,
  { marks, routes, choice, colours, choosing }: Shown,
) {
  const colourOf = (name?: string | null, otherwise = GREY) => colours.get(name!) ?? otherwise;
  const stroke = (path: Path2D, colour: string, width: number, alpha: number) => {
    Object.assign(context, { strokeStyle: colour, lineWidth: width, globalAlpha: alpha });
    context.stroke(path);
  };
  const trace = (drawn: Route[]) => {
    const path = new Path2D();
    for (const line of drawn.flatMap(({ lines }) => lines).flatMap((line) => toPixelLines(view, line)))
      line.forEach(([x, y], n) => (n ? path.lineTo(x, y) : path.moveTo(x, y)));
    return path;
  };
  const lit = (choosing && marks.length) || choice.routes.length ? choice.routes : routes;
  if (lit !== routes) stroke(trace(routes), GREY, 1, 0.3);
  const groups = [...new Set(lit.map(({ group }) => group))].map((name) => lit.filter(({ group }) => group === name));
  const depth = ([{ area, faint }]: Route[]) => (faint ? 2 : area ? 1 : 0);
  for (const group of groups.sort((a, b) => depth(b) - depth(a) || b.length - a.length)) {
    const [path, bold] = [trace(group), group.length <= FEW && !group[0].faint];
    if (group[0].area) {
      Object.assign(context, { fillStyle: colourOf(group[0].group), globalAlpha: 0.2 });
      context.fill(path, "evenodd");
    }
    if (bold) stroke(path, INK, 3.5, 0.6);
    stroke(path, colourOf(group[0].group, "#1098ad"), bold ? 2 : 1, bold ? 1 : group[0].faint ? 0.4 : 0.65);
  }
  const [chosen, largest] = [new Set(choice.marks), Math.max(...marks.map(({ size }) => size ?? 0)) || Infinity];
  const rank = (mark: Mark) => (chosen.has(mark) ? 2 : 0) + (mark.colour ? 1 : 0) - (mark.size ?? 0) / largest / 2;
  const coloured = marks.some(({ colour }) => colour !== undefined);
  for (const mark of [...marks].sort((a, b) => rank(a) - rank(b))) {
    const disc = new Path2D();
    disc.arc(
      ...toPixel(view, mark.lon, mark.lat),
      (choosing ? 2.5 : 5) + 7 * Math.sqrt((mark.size ?? 0) / largest),
      0,
      2 * Math.PI,
    );
    const alpha = chosen.size && !chosen.has(mark) ? 0.25 : 0.9;
    Object.assign(context, { fillStyle: colourOf(mark.colour, coloured ? GREY : PLAIN), globalAlpha: alpha });
    context.fill(disc);
    stroke(disc, INK, chosen.has(mark) ? 1.8 : 0.6, alpha);
  }
}
