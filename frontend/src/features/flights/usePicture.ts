import { useEffect, useRef, useState } from "react";

import { request } from "../../api/client";
import type { Moment } from "./timing";

interface Shown extends Moment {
  url: string;
  bitmap?: ImageBitmap;
  problem?: string;
}

/** The latest picture that has come, and which frame it is. One loads at a time, so playing drops frames and never lags. */
export function usePicture(url: string | undefined, frame: number, time_s: number): Shown | undefined {
  const [shown, setShown] = useState<Shown>();
  const loading = useRef(false);
  useEffect(() => {
    if (!url || url === shown?.url || loading.current) return;
    loading.current = true;
    void request(url)
      .then(async (response) => ({ bitmap: await createImageBitmap(await response.blob()) }))
      .catch((error: Error) => ({ problem: error.message }))
      .then((loaded) => {
        loading.current = false;
        setShown({ url, frame, time_s, ...loaded });
      });
  }, [url, frame, time_s, shown]);
  useEffect(() => () => shown?.bitmap?.close(), [shown]);
  return shown;
}
