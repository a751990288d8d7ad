import { Modal } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";

import { api, inStudy } from "../api/client";
import { refreshStudies } from "../api/queries";
import { useAccount } from "../api/session";
import type { Study } from "../api/types";
import { Confirm } from "../components/Confirm";
import { leaveStudy, Sharing } from "../features/sharing/Sharing";
import { navigate } from "../lib/address";
import { StudyNameForm } from "./StudyNameForm";

export type StudyDialog = "share" | "rename" | "delete" | "leave";

interface Props {
  study: Study;
  dialog?: StudyDialog;
  onChange: (dialog?: StudyDialog) => void;
}

export function StudyDialogs({ study, dialog, onChange }: Props) {
  const me = useAccount().data!;
  const close = () => onChange(undefined);
  const part = useMutation({
    mutationFn: (call: () => Promise<unknown>) => call(),
    onSuccess: () => refreshStudies().then(() => navigate("/")),
  });
  return (
    <>
      <Modal opened={dialog === "share"} onClose={close} title={`Members of ${study.name}`} size="lg">
        <Sharing study={study} onLeave={() => onChange("leave")} />
      </Modal>
      <Modal opened={dialog === "rename"} onClose={close} title="Rename the study">
        <StudyNameForm study={study} onDone={close} />
      </Modal>
      <Confirm
        opened={dialog === "delete"}
        onClose={close}
        onConfirm={() => part.mutate(() => api.DELETE("/api/studies/{study_id}", inStudy(study.id)))}
        title={`Delete ${study.name}?`}
        text="It goes to the bin, for all its members, and its running jobs stop. An owner can restore it, whole, until it is removed for good."
      />
      <Confirm
        opened={dialog === "leave"}
        onClose={close}
        onConfirm={() => part.mutate(() => leaveStudy(study.id, me.id))}
        title={`Leave ${study.name}?`}
        text="You will not see it again unless an owner shares it with you. What you added stays in it."
        action="Leave"
        refusal="Stay"
      />
    </>
  );
}
