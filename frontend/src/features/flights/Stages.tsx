import { Alert, Button, Group, Loader, Stack, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { useLocation } from "wouter";

import { startAnalysis, useAnalyses } from "../../api/queries";
import { useCanEdit } from "../../api/roles";
import { Control } from "../../components/Control";
import { toAddress } from "../../lib/address";
import { fieldsOf, optionsOf } from "../../lib/fields";
import type { Framing } from "../../lib/picture";
import { STEREO } from "./footage";
import { StagePane } from "./StagePane";
import { type Subject, useClock } from "./state";
import { useStages } from "./useStages";

interface Props {
  subject: Subject;
  /** The parameters that differ from the subject's. */
  changed: Record<string, unknown>;
  onChange: (changed: Record<string, unknown>) => void;
}

/** What each stage makes of the present frame, beside the parameters that change it. */
export function Stages({ subject, changed, onChange }: Props) {
  const [, go] = useLocation();
  const canEdit = useCanEdit();
  const analysis = useAnalyses().data?.find(({ name }) => name === STEREO);
  const fields = analysis ? fieldsOf(analysis).filter(({ stage }) => stage) : [];
  const parameters = { ...subject.stereo, ...changed };
  const { frame, working, problem } = useStages(subject, parameters);
  const [framing, setFraming] = useState<Framing>();
  const [enlarged, setEnlarged] = useState<string>();
  const run = useMutation({
    mutationFn: () => startAnalysis(subject.study, STEREO, parameters),
    onSuccess: ({ id }) => go(`/results/${id}#${toAddress({ time: useClock.getState().time })}`),
  });
  return (
    <>
      <div className="review-cameras">
        <Group px="sm" h={40} gap="xs" wrap="nowrap">
          {working && <Loader size="xs" flex="none" />}
          <Text size="xs" c="dimmed" role="status" flex={1} lineClamp={2}>
            {working
              ? "Working out the stages. The first time can take half a minute, and nlm and tvl1 are slow."
              : frame &&
                !problem &&
                `Frame ${frame.frame}. ` +
                  (frame.focus
                    ? "Scroll to zoom, and drag to move."
                    : "Nothing moves in both cameras. Choose another moment.") +
                  (subject.job ? "" : " Before a run, the cameras are taken to be in step.")}
          </Text>
          <Button
            size="compact-xs"
            flex="none"
            variant="default"
            disabled={!framing}
            onClick={() => setFraming(undefined)}
          >
            Back to the animals
          </Button>
        </Group>
        <div
          className="stages"
          aria-busy={working}
          data-stale={working || Boolean(problem)}
          data-single={Boolean(enlarged)}
        >
          {frame?.pictures
            .filter(({ stage }) => !enlarged || stage === enlarged)
            .map((picture) => (
              <StagePane
                key={picture.stage}
                frame={frame}
                picture={picture}
                framing={framing}
                onFraming={setFraming}
                enlarged={Boolean(enlarged)}
                onEnlarge={() => setEnlarged(enlarged ? undefined : picture.stage)}
              />
            ))}
          {problem && (
            <Alert color="red" variant="filled">
              {problem}
            </Alert>
          )}
        </div>
      </div>
      <div className="review-side">
        <Stack gap="xs" p="sm" className="stage-settings" role="group" aria-label="Settings">
          {fields.map((field) => (
            <Control
              key={field.name}
              size="xs"
              field={field}
              data={optionsOf(field)}
              value={field.name in parameters ? parameters[field.name] : field.default}
              onChange={(value) => onChange({ ...changed, [field.name]: value })}
            />
          ))}
        </Stack>
        <Group gap="xs" p="xs" wrap="nowrap">
          {canEdit && (
            <Button size="xs" flex={1} loading={run.isPending} onClick={() => run.mutate()}>
              Run the whole video
            </Button>
          )}
          <Button size="xs" variant="default" disabled={!Object.keys(changed).length} onClick={() => onChange({})}>
            Reset
          </Button>
        </Group>
      </div>
    </>
  );
}
