import { PasswordInput } from "@mantine/core";

export function NewPassword({ label, name }: { label: string; name: string }) {
  return (
    <PasswordInput
      label={label}
      name={name}
      description="At least 10 characters. A few words make a good one."
      autoComplete="new-password"
      required
    />
  );
}

/** Tells a password manager whose password is being set. */
export const KnownLogin = ({ login }: { login: string }) => (
  <input hidden readOnly autoComplete="username" value={login} />
);
