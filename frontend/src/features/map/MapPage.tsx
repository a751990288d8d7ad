import "./map.css";

import { Alert, Paper } from "@mantine/core";
import { useLayoutEffect, useRef } from "react";

import { useLabels } from "../../api/edits";
import { useColourMaps, useDatasets } from "../../api/queries";
import type { Dataset, Label } from "../../api/types";
import { NoData } from "../../components/AddDataButton";
import { clamp } from "../../lib/search";
import { useAddress } from "./address";
import { useClock } from "./clock";
import { Dashboard } from "./Dashboard";
import { Legends } from "./Legends";
import { MapView } from "./MapView";
import { Sidebar } from "./Sidebar";
import { Timeline } from "./Timeline";
import { type Ramps, useModel } from "./useModel";
import { useView } from "./view";

export function MapPage({ study }: { study: string }) {
  const loads = useAddress(study);
  const [datasets, labels, ramps] = [useDatasets(study), useLabels(study), useColourMaps()];
  if (!loads || !datasets.data || !labels.data || !ramps.data) {
    const error = datasets.error ?? labels.error ?? ramps.error;
    return error && <Alert color="red">{error.message}</Alert>;
  }
  return <Loaded key={loads} study={study} datasets={datasets.data} labels={labels.data} ramps={ramps.data as Ramps} />;
}

function Loaded({
  study,
  datasets,
  labels,
  ramps,
}: {
  study: string;
  datasets: Dataset[];
  labels: Label[];
  ramps: Ramps;
}) {
  const model = useModel(study, datasets, labels, ramps);
  const { start, end, busiest } = model.timing;
  // Without the routes, the start would show one animal at its colony.
  const opening = useRef(model.scene.routes ? start : busiest);
  useLayoutEffect(() => {
    useClock.setState((clock) => {
      const time = clock.end ? clock.time : (useView.getState().time ?? opening.current);
      return { start, end, time: clamp(time, start, end) === time ? time : start };
    });
  }, [start, end]);
  return (
    <div className="map-page" data-empty={!datasets.length || undefined}>
      {datasets.length > 0 && <Sidebar model={model} />}
      <div className="map-area">
        <MapView model={model} />
        <Legends model={model} />
        {!datasets.length && (
          <Paper className="map-welcome" shadow="md">
            <NoData
              title="Drop your files here"
              text="Logger files (CSV, Excel, GPX, Movebank) and grids of wind or sea temperature (NetCDF, CSV), one or two hundred at once."
            />
          </Paper>
        )}
      </div>
      {model.scene.selected !== undefined && <Dashboard model={model} />}
      {end > start && <Timeline model={model} />}
    </div>
  );
}
