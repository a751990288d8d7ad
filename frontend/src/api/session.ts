import { queryOptions, useQuery } from "@tanstack/react-query";

import { rooted } from "../lib/address";
import { api, data } from "./client";
import { queryClient } from "./queries";

/** Asked again whenever the tab comes back into view, when the cookie may be someone else's. */
export const accountQuery = queryOptions({
  refetchOnWindowFocus: "always",
  queryKey: ["me"],
  queryFn: () => data(api.GET("/api/me")),
});
export const useAccount = () => useQuery(accountQuery);
export const refreshAccount = () => queryClient.invalidateQueries(accountQuery);

/** Every change of person loads the page afresh, so that nothing of the one before is left in it. */
export function restart(path?: string) {
  if (path) history.replaceState(null, "", rooted(path));
  location.reload();
}
