import { useQuery } from "@tanstack/react-query";

import { api, data } from "../../api/client";
import { queryClient } from "../../api/queries";

export const refreshAdmin = () => queryClient.invalidateQueries({ queryKey: ["admin"] });

/** A failure shows at once here, where a server in trouble is the news. */
const polled = (name: string, seconds: number) => ({
  queryKey: ["admin", name],
  refetchInterval: 1000 * seconds,
  retry: false,
});

export const useStatus = () => useQuery({ ...polled("status", 2), queryFn: () => data(api.GET("/api/admin/status")) });
export const useUsers = () => useQuery({ ...polled("users", 10), queryFn: () => data(api.GET("/api/admin/users")) });
export const useInvitations = () =>
  useQuery({ ...polled("invitations", 10), queryFn: () => data(api.GET("/api/admin/invitations")) });
