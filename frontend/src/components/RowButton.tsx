import { Button } from "@mantine/core";

interface Props {
  children: string;
  /** What it acts on, for those who hear the button without its row. */
  of: string;
  onClick: () => void;
  disabled?: boolean;
}

export function RowButton({ of, ...props }: Props) {
  return <Button size="compact-xs" variant="default" ml={6} aria-label={`${props.children}: ${of}`} {...props} />;
}
