import { wrapLon } from "./geo";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** 2021-06-01 10:00:00, in UTC. */
export function formatTime(time: number | string, precision: "day" | "minute" | "second" = "second"): string {
  const length = { day: 10, minute: 16, second: 19 }[precision];
  return new Date(time).toISOString().slice(0, length).replace("T", " ");
}

export function formatPeriod(start?: string | null, end?: string | null): string {
  return start && end ? `${formatTime(start, "minute")} to ${formatTime(end, "minute")} UTC` : "Static";
}

/** A recorded moment, such as a token's last use, which may not have come. */
export const formatMoment = (time: string | null, precision: "day" | "minute" = "minute") =>
  time ? formatTime(time, precision) + (precision === "day" ? "" : " UTC") : "Never";

/** 2 d 03:15:00 */
export function formatElapsed(ms: number): string {
  return `${Math.floor(ms / DAY)} d ${new Date(ms % DAY).toISOString().slice(11, 19)}`;
}

/** 90 s, 15 min, 6 h, 2 d: the largest unit that shows the length without much rounding. */
export function formatDuration(ms: number): string {
  const units = [
    [DAY, "d"],
    [HOUR, "h"],
    [MINUTE, "min"],
  ] as const;
  const [size, unit] = units.find(([size]) => ms >= 2 * size || ms === size) ?? [1000, "s"];
  return `${Math.round(ms / size)} ${unit}`;
}

export function formatNumber(value: number, digits = 3): string {
  const rounding =
    Math.abs(value) >= 10 ** digits ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: digits };
  return (value + 0).toLocaleString("en", rounding);
}

export function formatPosition(lon: number, lat: number, decimals = 4): string {
  const part = (value: number, letters: string) => `${Math.abs(value).toFixed(decimals)}°${letters[value < 0 ? 1 : 0]}`;
  return `${part(lat, "NS")} ${part(wrapLon(lon), "EW")}`;
}

function degrees(value: number, letters: string): string {
  const size = Number(Math.abs(value).toFixed(4));
  return `${size}°${size % 180 ? letters[value < 0 ? 1 : 0] : ""}`;
}

/** 60°S, 0°, 12.5°E: with no more digits than it has. */
export const formatLat = (lat: number) => degrees(lat, "NS");
export const formatLon = (lon: number) => degrees(wrapLon(lon), "EW");

export const count = (number: number, one: string, many = `${one}s`) =>
  `${number.toLocaleString("en")} ${number === 1 ? one : many}`;

export const formatPerson = ({ name, login }: { name: string; login: string | null }) =>
  login && login !== name ? `${name} (${login})` : name;

export const formatUsage = ({ used_bytes, quota_bytes }: { used_bytes: number; quota_bytes: number | null }) =>
  formatBytes(used_bytes) + (quota_bytes === null ? "" : ` of ${formatBytes(quota_bytes)}`);

export function formatBytes(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log10(bytes || 1) / 3));
  return `${formatNumber(bytes / 1000 ** power, 2)} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

/** 1:02:03.250, or 2:03.250 */
export function formatSeconds(seconds: number): string {
  const ms = Math.round(1000 * Math.abs(seconds));
  const [hours, rest] = [Math.floor(ms / 3_600_000), new Date(ms % 3_600_000).toISOString().slice(14, 23)];
  return (seconds < 0 && ms ? "−" : "") + (hours ? `${hours}:${rest}` : rest.replace(/^0/, ""));
}
