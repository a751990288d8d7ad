import { navigate as browse, usePathname } from "wouter/use-browser-location";

/** The sub-path that the server is under, such as /lab/wingtrace. Empty if there is none. */
export const ROOT = globalThis.document?.querySelector<HTMLMetaElement>("meta[name=root]")?.content ?? "";

export const rooted = (path: string) => ROOT + path;
export const serverAddress = () => location.origin + ROOT;

export const navigate: typeof browse = (path, options) => browse(rooted(String(path)), options);

/** For the router, which then sees every address, `~/` ones too, as if there were no sub-path. */
export const useRootedLocation = (): [string, typeof navigate] => [usePathname().slice(ROOT.length) || "/", navigate];

export function toAddress(view: object): string {
  const given = Object.entries(view).filter(([, value]) => value !== undefined);
  return new URLSearchParams(given.map(([key, value]) => [key, JSON.stringify(value)])).toString();
}

/** Whatever cannot be read is left out. */
export function fromHash(hash: string): Record<string, unknown> {
  const entries = [...new URLSearchParams(hash.replace(/^#/, ""))].flatMap(([key, text]) => {
    try {
      return [[key, (JSON.parse(text) as unknown) ?? undefined]];
    } catch {
      return [];
    }
  });
  return Object.fromEntries(entries) as Record<string, unknown>;
}

export const inAddress = (key: string) => fromHash(location.hash)[key];

export const mapLink = (study: string, view: object) => `~/studies/${study}#${toAddress(view)}`;
