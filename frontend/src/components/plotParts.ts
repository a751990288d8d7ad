import "uplot/dist/uPlot.min.css";

import type uPlot from "uplot";

export const axisLook = (dark: boolean): uPlot.Axis => ({
  stroke: dark ? "#b8b8b8" : "#495057",
  font: "10px system-ui, sans-serif",
  grid: { stroke: dark ? "#ffffff14" : "#00000012", width: 1 },
  ticks: { show: false },
});

/** A time cursor that can be dragged. Returns what puts it at a share of the plot's width, or hides it. */
export function addCursor(plot: uPlot, onDrag: (time: number) => void): (share?: number) => void {
  const cursor = plot.over.appendChild(Object.assign(document.createElement("div"), { className: "plot-cursor" }));
  plot.over.onpointerdown = plot.over.onpointermove = (event) => {
    if (event.buttons) onDrag(plot.posToVal(event.offsetX, "x"));
  };
  return (share) => {
    cursor.hidden = share === undefined;
    cursor.style.left = `${100 * (share ?? 0)}%`;
  };
}
