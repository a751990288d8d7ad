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

export const mapLink = (study: string, view: object) => `~/studies/${study}#${toAddress(view)}`;
