import { type Loader, View } from "vega";
import embed, { type VisualizationSpec } from "vega-embed";
import { formatValue } from "vega-tooltip";

// A spec may come from someone else's archive, so it gets to draw and nothing more.

const refuse = () => Promise.reject(new Error("A figure cannot load anything."));
const NO_LOADING: Loader = { load: refuse, sanitize: refuse, http: refuse, file: refuse };

class DrawingView extends View {
  /** Bindings put elements with any attributes anywhere on the page. */
  constructor(...[runtime, options]: ConstructorParameters<typeof View>) {
    super({ ...runtime, bindings: [] } as typeof runtime, options);
  }

  /** A cursor can be a URL. This keeps it on the figure, where the rule below overrides it. */
  globalCursor() {
    return false as never;
  }
}
document.head.appendChild(document.createElement("style")).textContent = ".chart-wrapper { cursor: auto !important }";

/** A tooltip would fetch its field named image. */
function formatTooltip(value: unknown, escape: (text: unknown) => string) {
  const fields = typeof value === "object" && value && !Array.isArray(value);
  return formatValue(fields ? { ...value, image: undefined } : value, escape, 2);
}

export function drawFigure(element: HTMLElement, spec: Record<string, unknown>, dark: boolean) {
  return embed(element, { width: "container", ...spec, usermeta: undefined } as VisualizationSpec, {
    ast: true,
    loader: NO_LOADING,
    viewClass: DrawingView,
    tooltip: { formatTooltip },
    renderer: "svg",
    theme: dark ? "dark" : undefined,
    actions: { export: true, source: false, compiled: false, editor: false, fullscreen: false },
    downloadFileName: typeof spec.title === "string" ? spec.title : "Figure",
    config: {
      background: "transparent",
      font: "system-ui, sans-serif",
      mark: { color: "#1098ad" },
      rule: { color: "#1098ad" },
      title: { anchor: "start", fontWeight: 600 },
      axis: { titleFontWeight: 400, gridOpacity: dark ? 0.25 : 0.6 },
      tooltipFormat: { numberFormat: ",.6~r" },
      view: { stroke: null },
    },
  });
}
