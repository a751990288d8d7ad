import { useEffect, useState } from "react";

import { toAddress } from "../../lib/address";
import { useClock } from "./clock";
import { fromAddress, useView, type View } from "./view";

const left = new Map<string, View>();

/** Keeps the view and the page's address in step. Returns a number that changes when the address sets a new view. */
export function useAddress(study: string): number {
  const [loads, setLoads] = useState(0);
  useEffect(() => {
    const load = () => {
      const given = fromAddress(location.hash);
      // A whole link has a camera; "Show on map" and the Map tab add to the view that was left.
      useView.setState({ ...(given.camera ? {} : left.get(study)), ...given }, true);
      useClock.setState({ direction: 0, start: 0, end: 0 });
      setLoads((loads) => loads + 1);
    };
    const now = (): View => {
      const { time, start, end } = useClock.getState();
      return { ...useView.getState(), ...(end > start && { time: Math.round(time) }) };
    };
    load();
    const path = location.pathname;
    const timer = setInterval(() => {
      const hash = `#${toAddress(now())}`;
      if (location.pathname === path && !useClock.getState().direction && hash !== (location.hash || "#"))
        history.replaceState(null, "", hash);
    }, 400);
    window.addEventListener("hashchange", load);
    return () => {
      clearInterval(timer);
      window.removeEventListener("hashchange", load);
      left.set(study, now());
    };
  }, [study]);
  return loads;
}
