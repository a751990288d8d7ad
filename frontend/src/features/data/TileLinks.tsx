import { Button, Menu } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { IconLink } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";

import { getTileJson } from "../../api/layers";
import type { Dataset } from "../../api/types";
import { copyText } from "../../lib/clipboard";

export function TileLinks({ study, dataset }: { study: string; dataset: Dataset }) {
  const copy = useMutation({
    mutationFn: async (layer: string) => {
      const [address] = (await getTileJson(study, dataset.id, layer)).tiles;
      const copied = await copyText(address);
      notifications.show({
        message: `${copied ? "Copied." : `Copy this: ${address} `} Paste it into QGIS as an XYZ connection; add &time=2021-06-01T10:00 to choose the time.`,
        autoClose: copied && undefined,
      });
    },
  });
  return (
    <Menu position="bottom-end">
      <Menu.Target>
        <Button size="xs" variant="default" leftSection={<IconLink size={14} />}>
          Tile address
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        {dataset.layers?.map((layer) => (
          <Menu.Item key={layer.id} onClick={() => copy.mutate(layer.id)}>
            {layer.title}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
