import { Button, Group, Switch, Text } from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import { IconTag, IconWind } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { useEffect, useRef } from "react";

import { refreshStudy, startAnalysis, waitForJob } from "../../api/queries";
import { useCanEdit } from "../../api/roles";
import { formatPosition } from "../../lib/format";
import { useShown } from "./clock";
import { LabelBar } from "./LabelBar";
import { LabelDrag } from "./LabelDrag";
import { useLabelling } from "./labelling";
import { LabelStrip } from "./LabelStrip";
import { Plot } from "./Plot";
import { PlotMenu } from "./PlotMenu";
import { plotSources, usualPlots } from "./plotSources";
import { columnsOf, type Model } from "./useModel";
import { setView, useView } from "./view";

/** Plots of the selected animal's columns, under the clock's cursor. */
export function Dashboard({ model }: { model: Model }) {
  const { study, scene } = model;
  const chosen = useView((view) => view.plots);
  const follow = useView((view) => view.follow);
  const isSelected = ({ individual }: { individual: string }) => individual === scene.selected;
  const dataset = model.tracks.find((set) => set.tracks.animals.some(isSelected))!;
  const index = dataset.tracks.animals.findIndex(isSelected);
  const animal = dataset.tracks.animals[index];
  const sources = plotSources(
    model,
    dataset,
    index,
    useView((view) => view.gap),
  );
  const plots = (chosen ?? usualPlots(model)).flatMap((key) => sources.filter((source) => source.key === key));
  const labelling = useLabelling(({ active }) => active);
  const toggleLabelling = () => useLabelling.setState({ active: !labelling });
  const canEdit = useCanEdit();
  useHotkeys(canEdit ? [["L", toggleLabelling]] : []);
  useEffect(() => void (canEdit || useLabelling.setState({ active: false })), [canEdit]);
  const weather = model.visible.filter(({ dataset }) => !dataset.job_id);
  const grids = [...new Set(weather.map((layer) => layer.dataset.id))];
  const annotated = weather.every(({ dataset: { grid }, fields }) =>
    columnsOf(dataset).includes(`${grid!.fields[fields[0]].variable.name}_status`),
  );
  const annotate = useMutation({
    mutationFn: async () =>
      waitForJob(study, (await startAnalysis(study, "annotate", { tracks: dataset.id, grids })).id),
    onSuccess: async ({ output }) => {
      await refreshStudy(study);
      setView({
        tracks: useView.getState().tracks?.map((id) => (id === dataset.id ? output.datasets!.annotated : id)),
      });
    },
  });
  return (
    <section className="dashboard" aria-label="Dashboard">
      <Group gap="sm" px="sm" py={3} wrap="nowrap">
        <Text size="sm" fw={600} truncate>
          {scene.selected}
        </Text>
        <Whereabouts />
        <Switch
          size="xs"
          label="Follow"
          ml="auto"
          flex="none"
          checked={Boolean(follow)}
          onChange={({ target }) => setView({ follow: target.checked || undefined })}
        />
        {canEdit && !annotated && (
          <Button
            size="compact-xs"
            variant="light"
            flex="none"
            leftSection={<IconWind size={14} />}
            loading={annotate.isPending}
            onClick={() => annotate.mutate()}
          >
            Plot the weather they met
          </Button>
        )}
        {canEdit && (
          <Button
            size="compact-xs"
            variant={labelling ? "filled" : "default"}
            flex="none"
            aria-pressed={labelling}
            leftSection={<IconTag size={14} />}
            onClick={toggleLabelling}
          >
            Label
          </Button>
        )}
        <PlotMenu
          model={model}
          dataset={dataset}
          animal={index}
          sources={sources}
          shown={plots.map(({ key }) => key)}
        />
      </Group>
      {labelling && <LabelBar model={model} />}
      <div className="plots">
        <div className="plot-stack">
          <LabelStrip model={model} animal={animal} />
          {plots.map((source, n) => (
            <Plot
              key={source.key}
              model={model}
              dataset={dataset}
              animal={index}
              source={source}
              timeAxis={n === plots.length - 1}
            />
          ))}
          <LabelDrag model={model} start={Date.parse(animal.start)} end={Date.parse(animal.end)} className="on-plots" />
        </div>
      </div>
    </section>
  );
}

function Whereabouts() {
  const label = useRef<HTMLParagraphElement>(null);
  useEffect(() => {
    const show = ({ position } = useShown.getState()) => {
      label.current!.textContent = position
        ? `${formatPosition(position.lon, position.lat)}${position.tracked ? "" : " (last known)"}`
        : position === null
          ? "Not tracked at this time"
          : "";
    };
    show();
    return useShown.subscribe(show);
  }, []);
  return <Text ref={label} size="xs" c="dimmed" className="whereabouts" />;
}
