import { Button, Checkbox, Group, Stack, Text, VisuallyHidden } from "@mantine/core";
import { IconHelpCircle } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { Fragment, useRef, useState } from "react";

import type { ClaimEdit, ClaimView, ClauseEdit, ClauseView, ReadingView } from "@/api/schema";
import { useFormat } from "@/ui/contexts";
import { Notice } from "@/ui/Notice";
import { RequestError } from "@/ui/states";
import { ColoredText, Muted, Tag } from "@/ui/Tag";
import { ClauseForm } from "./ClauseForm";
import { describeValue, QUALIFIER_LABELS, READ_BY_LABELS } from "./labels";
import classes from "./readings.module.css";

interface Props {
  reading: ReadingView;
  /** Sends a person's edits. Without it, nothing can be changed. */
  save?: (edits: ClauseEdit[]) => Promise<unknown>;
}

const isMarked = (clause: ClauseView) => clause.explained_by === null;
const isGuessed = (clause: ClauseView) => clause.explained_by === "classifier" || clause.explained_by === "network";

function editOf(reading: ReadingView, clause: ClauseView, claims: ClaimEdit[] | null = null): ClauseEdit {
  return { reading: reading.number, clause: clause.number, text: clause.text, claims };
}

/** Returns the edits which say that the marked clauses on screen hold nothing more than was read. */
export function clearingEdits(reading: ReadingView): ClauseEdit[] {
  return reading.clauses.filter(isMarked).map((clause) => editOf(reading, clause));
}

/** Shows one writer's text with its unexplained clauses marked, and each claim beside its quotation. */
export function ReadingEditor({ reading, save }: Props) {
  const frame = useRef<HTMLDivElement>(null);
  const [showsAll, setShowsAll] = useState(false);
  const [edited, setEdited] = useState<ClauseView | null>(null);
  const focusNextMarked = () => (frame.current?.querySelector<HTMLElement>("[data-clears]") ?? frame.current)?.focus();
  const clearing = useMutation({ mutationFn: async (clause: ClauseView) => save?.([editOf(reading, clause)]) });
  const clear = (clause: ClauseView) => clearing.mutate(clause, { onSuccess: focusNextMarked });
  const notable = reading.clauses.filter(
    (clause) => clause.claims.length || (clause.explained_by !== "rules" && clause.explained_by !== "model"),
  );
  const listed = showsAll ? reading.clauses : notable;
  return (
    <Stack gap={8} ref={frame} tabIndex={-1} className={classes.reading}>
      {reading.model_fault && <Notice tone="warn">The model gave no answer: {reading.model_fault}</Notice>}
      <WrittenText reading={reading} />
      {listed.length > 0 && (
        <ul className={classes.clauses} aria-label="Clauses">
          {listed.map((clause) => (
            <li key={clause.number} aria-label={clause.text} data-marked={isMarked(clause) || undefined}>
              <q>{clause.text}</q>
              <ClauseMeaning clause={clause} />
              {save && (
                <Group gap={4} justify="flex-end" className={classes.actions}>
                  {isMarked(clause) && (
                    <Button size="compact-sm" data-clears onClick={() => !clearing.isPending && clear(clause)}>
                      Nothing more in it
                    </Button>
                  )}
                  <Button size="compact-sm" onClick={() => setEdited(clause)}>
                    Correct
                  </Button>
                </Group>
              )}
            </li>
          ))}
        </ul>
      )}
      <RequestError request={clearing} />
      {notable.length < reading.clauses.length && (
        <Checkbox
          label="Also list the words in which nothing was found"
          checked={showsAll}
          onChange={(event) => setShowsAll(event.currentTarget.checked)}
        />
      )}
      {edited && save && (
        <ClauseForm
          reading={reading}
          clause={edited}
          save={(claims) => save([editOf(reading, edited, claims)])}
          onClose={() => setEdited(null)}
        />
      )}
    </Stack>
  );
}

export function WrittenText({ reading: { clauses, total } }: { reading: ReadingView }) {
  const followsGap = (index: number) => clauses[index]!.number !== (clauses[index - 1]?.number ?? -1) + 1;
  return (
    <div className={classes.text} dir="auto">
      {clauses.map((clause, index) => (
        <Fragment key={clause.number}>
          {followsGap(index) ? <Muted>{index ? "\n[…]\n" : "[…]\n"}</Muted> : clause.before}
          {isMarked(clause) ? (
            <mark>
              <IconHelpCircle size={13} aria-hidden />
              <VisuallyHidden>Not understood: </VisuallyHidden>
              {clause.text}
            </mark>
          ) : (
            clause.text
          )}
        </Fragment>
      ))}
      {(clauses.at(-1)?.number ?? -1) < total - 1 && <Muted>{"\n[…]"}</Muted>}
    </div>
  );
}

function ClauseMeaning({ clause }: { clause: ClauseView }) {
  return (
    <Stack gap={4}>
      {clause.claims.map((claim, index) => (
        <ClaimSummary key={index} claim={claim} />
      ))}
      {clause.explained_by === null ? (
        <ColoredText tone="warn">
          {clause.claims.length ? "Not all of it was understood" : "Not understood"}
        </ColoredText>
      ) : (
        !clause.claims.length && (
          <Group gap={6}>
            <Muted>{isGuessed(clause) ? "Probably harmless" : "Nothing that matters"}</Muted>
            <Tag>{READ_BY_LABELS[clause.explained_by]}</Tag>
          </Group>
        )
      )}
    </Stack>
  );
}

function ClaimSummary({ claim }: { claim: ClaimView }) {
  const format = useFormat();
  return (
    <div>
      <Group gap={6}>
        <Text fw={600}>{claim.label}</Text>
        {claim.qualifiers.map((qualifier) => (
          <Tag key={qualifier} tone="warn">
            {QUALIFIER_LABELS[qualifier] ?? qualifier}
          </Tag>
        ))}
        <Tag tone={claim.read_by === "rules" ? "neutral" : "accent"}>{READ_BY_LABELS[claim.read_by]}</Tag>
      </Group>
      <dl className={classes.values}>
        {claim.values.map((value) => (
          <div key={value.name}>
            <dt>{value.label}</dt>
            <dd>{value.candidates.map((candidate) => describeValue(candidate, format)).join(", ")}</dd>
          </div>
        ))}
      </dl>
    </div>
  );
}
