import { ActionIcon } from "@mantine/core";
import { IconArrowRampRight3 } from "@tabler/icons-react";
import { useLocation } from "wouter";

import { useCanEdit } from "../../api/roles";
import { toAddress } from "../../lib/address";
import { weatherClock } from "../../render/renderer";
import { useClock } from "./clock";
import type { Model } from "./useModel";
import { useView } from "./view";

const LABEL = "Forecast from this moment";

/** Opens the form for the selected animal or, with none, for all that are tracked at that time. */
export function ForecastButton({ model: { study, tracks, scene } }: { model: Model }) {
  const [, go] = useLocation();
  if (!useCanEdit() || !tracks.length) return null;
  const open = () => {
    const name = scene.aligned ? scene.selected : useView.getState().selected;
    const own = tracks.find((set) => set.tracks.animals.some(({ individual }) => individual === name));
    const { time } = useClock.getState();
    const at = new Date(weatherClock(scene, { time, speed: 0 })?.time ?? time).toISOString().replace(/\.\d+/, "");
    const values = { tracks: (own ?? tracks[0]).id, at, individuals: own ? [name] : [] };
    go(`~/studies/${study}/analyses/forecast#${toAddress(values)}`);
  };
  return (
    <ActionIcon variant="subtle" color="gray" aria-label={LABEL} title={LABEL} onClick={open}>
      <IconArrowRampRight3 size={18} />
    </ActionIcon>
  );
}
