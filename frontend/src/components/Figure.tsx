import { useComputedColorScheme } from "@mantine/core";
import { useEffect, useRef } from "react";

/** Large, so it loads apart. A page that waits for a job can start on it early. */
export const loadFigures = () => import("./vega");

export function Figure({ spec }: { spec: Record<string, unknown> }) {
  const holder = useRef<HTMLDivElement>(null);
  const dark = useComputedColorScheme() === "dark";
  useEffect(() => {
    const element = holder.current!.appendChild(document.createElement("div"));
    element.style.width = "100%";
    const drawn = loadFigures().then(({ drawFigure }) => drawFigure(element, spec, dark));
    element.ariaBusy = "true";
    void drawn.finally(() => (element.ariaBusy = "false"));
    return () => {
      element.remove();
      void drawn.then((figure) => figure.finalize());
    };
  }, [spec, dark]);
  return <div ref={holder} />;
}
