import { removeForGood } from "../../api/bin";
import { api, data, inStudy } from "../../api/client";
import { showError } from "../../api/queries";
import { uploadFiles } from "../../api/upload";
import { followJob, type Work } from "../../api/work";

/** Makes a study from an archive and returns its id. A failure or a Cancel leaves no study behind. */
export async function importArchive(file: File, onWork: (work: Work) => void, signal: AbortSignal): Promise<string> {
  const name = `Importing ${file.name}`.slice(0, 200);
  const { id } = await data(api.POST("/api/studies", { body: { name } }));
  try {
    const [sent] = await uploadFiles(id, [{ file, name: file.name }], onWork, signal);
    if (!sent.id) throw new Error(sent.problem);
    const job = await data(api.POST("/api/studies/{study_id}/archive", { ...inStudy(id), body: { file: sent.id } }));
    await followJob(id, job.id, "Unpacking", onWork, signal);
    return id;
  } catch (error) {
    await removeStudy(id).catch(() =>
      showError(new Error(`The unfinished study "${name}" could not be removed. Delete it from the study menu.`)),
    );
    throw error;
  }
}

async function removeStudy(id: string) {
  await api.DELETE("/api/studies/{study_id}", inStudy(id));
  await removeForGood({ kind: "study", id, study_id: id });
}
