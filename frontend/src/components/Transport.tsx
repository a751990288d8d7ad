import { ActionIcon, Group } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import {
  IconChevronLeft,
  IconChevronRight,
  IconPlayerPauseFilled,
  IconPlayerPlayFilled,
  IconPlayerSkipBackFilled,
  IconPlayerSkipForwardFilled,
} from "@tabler/icons-react";
import { type ReactNode, useRef } from "react";

interface Props {
  direction: -1 | 0 | 1;
  toggle: (direction: -1 | 1) => void;
  /** By this many steps, which is infinite for either end. */
  step: (steps: number) => void;
}

/** A timeline's buttons. Space plays, and the arrow keys step. */
export function Transport({ direction, toggle, step }: Props) {
  const clicked = useRef<Element>(null);
  useWindowEvent("keydown", (event) => {
    const target = event.target as HTMLElement;
    const typing = target.closest(
      "input:not([type=range], [type=checkbox], [readonly][aria-expanded=false]), select, [role=dialog], [role=menu], [role=slider]",
    );
    // Space belongs to a control that was reached by keyboard, but not to one that was last clicked.
    const pressing = event.key === " " && target.matches("button, a, [type=checkbox]") && target !== clicked.current;
    const action = {
      " ": () => toggle(direction || 1),
      ArrowLeft: () => step(-1),
      ArrowRight: () => step(1),
    }[event.key];
    if (!action || typing || pressing || event.shiftKey || event.altKey || event.metaKey || event.ctrlKey) return;
    event.preventDefault();
    if (target === clicked.current) target.blur();
    action();
  });
  useWindowEvent("pointerup", () => (clicked.current = document.activeElement));

  const button = (label: string, icon: ReactNode, onClick: () => void, main = false) => (
    <ActionIcon
      variant={main ? "filled" : "subtle"}
      color={main ? undefined : "gray"}
      size={main ? 32 : 28}
      radius="xl"
      aria-label={label}
      title={label}
      onClick={onClick}
    >
      {icon}
    </ActionIcon>
  );
  const pause = <IconPlayerPauseFilled size={15} />;
  return (
    <Group gap={1} wrap="nowrap">
      {button("To the start", <IconPlayerSkipBackFilled size={13} />, () => step(-Infinity))}
      {button("Step back", <IconChevronLeft size={18} />, () => step(-1))}
      {button(
        direction < 0 ? "Pause" : "Reverse",
        direction < 0 ? pause : <IconPlayerPlayFilled size={14} style={{ scale: "-1" }} />,
        () => toggle(-1),
      )}
      {button(
        direction > 0 ? "Pause" : "Play",
        direction > 0 ? pause : <IconPlayerPlayFilled size={16} />,
        () => toggle(1),
        true,
      )}
      {button("Step forward", <IconChevronRight size={18} />, () => step(1))}
      {button("To the end", <IconPlayerSkipForwardFilled size={13} />, () => step(Infinity))}
    </Group>
  );
}
