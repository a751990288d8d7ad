import { Checkbox, MultiSelect, Select, Stack, Text } from "@mantine/core";

import { useCanEdit } from "../../api/roles";
import { AddDataButton } from "../../components/AddDataButton";
import { type ProjectionName, PROJECTIONS } from "../../lib/projections";
import { DRAWN_LAYERS } from "../../render/drawnLayers";
import { AnimalList } from "./AnimalList";
import { AttributeFilter } from "./AttributeFilter";
import { BASE_MAPS } from "./baseMaps";
import { LayerRow } from "./LayerRow";
import { columnsOf, type Model } from "./useModel";
import { setLayer, setView, useView } from "./view";

export function Sidebar({ model }: { model: Model }) {
  const colourBy = useView((view) => view.colourBy);
  const base = useView((view) => view.base);
  const flagged = useView((view) => view.flagged);
  const canEdit = useCanEdit();
  const flags = model.tracks.flatMap(({ tracks }) => Object.values(tracks.flagged)).reduce((a, b) => a + b, 0);
  const columns = [...new Set(model.tracks.flatMap(columnsOf))];
  return (
    <Stack component="aside" className="sidebar" gap="xs" p="sm">
      {model.allTracks.length > 1 && (
        <MultiSelect
          size="xs"
          label="Tracks"
          data={model.allTracks.map(({ id, name }) => ({ value: id, label: name }))}
          value={model.tracks.map(({ id }) => id)}
          onChange={(tracks) => setView({ tracks })}
        />
      )}
      {model.tracks.length > 0 ? (
        <>
          <AnimalList model={model} />
          <AttributeFilter model={model} />
          <Select
            size="xs"
            label="Colour by"
            placeholder="Animal"
            clearable
            clearButtonProps={{ "aria-label": "Colour by animal" }}
            data={columns}
            value={colourBy && columns.includes(colourBy) ? colourBy : null}
            onChange={(column) => setView({ colourBy: column ?? undefined })}
          />
        </>
      ) : (
        <Text size="xs" c="dimmed">
          {model.allTracks.length
            ? "Choose tracks to show."
            : `No tracks yet.${canEdit ? " Drop logger files on the page." : ""}`}
        </Text>
      )}
      <Text size="xs" fw={600} mt={4}>
        Layers
      </Text>
      <Stack gap={6} className="layer-list">
        {model.layers.map((layer) => (
          <LayerRow key={layer.key} layer={layer} model={model} />
        ))}
        {model.marks.all.map((dataset) => (
          <Checkbox
            key={dataset.id}
            size="xs"
            label={dataset.name}
            checked={model.marks.visible.includes(dataset)}
            onChange={({ target }) => setLayer(dataset.id, { visible: target.checked })}
          />
        ))}
        {flags > 0 && (
          <Checkbox
            size="xs"
            label={`Flagged fixes (${flags.toLocaleString("en")})`}
            checked={Boolean(flagged)}
            onChange={({ target }) => setView({ flagged: target.checked || undefined })}
          />
        )}
        {DRAWN_LAYERS.map((layer) => (
          <Checkbox
            key={layer.key}
            size="xs"
            label={layer.title}
            disabled={!model.timing.busy.length}
            checked={model.scene.drawn!.includes(layer)}
            onChange={({ target }) => setView({ [layer.key]: target.checked || undefined })}
          />
        ))}
        {canEdit && !model.layers.length && (
          <Text size="xs" c="dimmed">
            Drop NetCDF or CSV grids on the page to see wind and sea temperature.
          </Text>
        )}
      </Stack>
      <Select
        size="xs"
        label="Projection"
        data={Object.entries(PROJECTIONS).map(([value, { label }]) => ({ value, label }))}
        value={Object.entries(PROJECTIONS).find(([, one]) => one === model.projection)![0]}
        allowDeselect={false}
        onChange={(name) => setView({ projection: name as ProjectionName })}
      />
      <Select
        size="xs"
        label="Base map"
        disabled={model.projection.pole !== 0}
        data={[
          { value: "", label: "Coastline (offline)" },
          ...Object.keys(BASE_MAPS).map((name) => ({ value: name, label: `${name} (online)` })),
        ]}
        value={model.base ? base : ""}
        allowDeselect={false}
        onChange={(name) => setView({ base: name || undefined })}
      />
      <AddDataButton variant="light" mt="auto" flex="none" />
    </Stack>
  );
}
