import { Button, Menu } from "@mantine/core";
import { IconChartLine, IconCheck } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";

import { api, data, ofDataset } from "../../api/client";
import { overrule } from "../../api/edits";
import { useCanEdit } from "../../api/roles";
import type { TracksDataset } from "../../api/types";
import { weatherClock } from "../../render/renderer";
import { useClock } from "./clock";
import type { PlotSource } from "./plotSources";
import type { Model } from "./useModel";
import { setView } from "./view";

interface Props {
  model: Model;
  dataset: TracksDataset;
  animal: number;
  sources: PlotSource[];
  shown: string[];
}

export function PlotMenu({ model: { study, scene }, dataset, animal, sources, shown }: Props) {
  const canEdit = useCanEdit();
  const leaveOut = useMutation({
    mutationFn: async () => {
      const query = { animal, time: weatherClock(scene, { time: useClock.getState().time, speed: 0 })!.time };
      const params = { ...ofDataset(study, dataset.id).params, query };
      await overrule(
        study,
        await data(api.GET("/api/studies/{study_id}/datasets/{dataset_id}/fix", { params })),
        false,
      );
      setView({ flagged: true });
    },
  });
  return (
    <Menu position="top-end" closeOnItemClick={false}>
      <Menu.Target>
        <Button size="compact-xs" variant="default" flex="none" leftSection={<IconChartLine size={14} />}>
          Plots
        </Button>
      </Menu.Target>
      <Menu.Dropdown mah={400} style={{ overflowY: "auto" }}>
        {canEdit && (
          <>
            <Menu.Item closeMenuOnClick onClick={() => leaveOut.mutate()}>
              Leave out this fix
            </Menu.Item>
            <Menu.Divider />
          </>
        )}
        {sources.map(({ key, title }) => (
          <Menu.Item
            key={key}
            py={3}
            leftSection={<IconCheck size={14} opacity={+shown.includes(key)} />}
            onClick={() =>
              setView({ plots: shown.includes(key) ? shown.filter((one) => one !== key) : [...shown, key] })
            }
          >
            {title}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
