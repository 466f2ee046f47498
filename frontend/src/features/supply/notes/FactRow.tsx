import { Button, Group, Stack, Text } from "@mantine/core";
import { useState } from "react";

import { api } from "@/api/client";
import type { FactDecisionRequest, FactView } from "@/api/schema";
import { useHasRole } from "@/ui/contexts";
import { RequestError } from "@/ui/states";
import { ColoredText, Muted, Tag } from "@/ui/Tag";
import { FactForm } from "./FactForm";

type Decision = FactDecisionRequest["decision"];

/** Returns the decisions that fit the fact as it stands, each with its button's label. */
function decisionsOn({ fact, status, question }: FactView): [Decision, string][] {
  if (status === "closed") return fact.closed_by ? [["confirm", "It holds after all"]] : [];
  const lacksFigure = question === "How much is it?";
  const choices: [Decision, string, unknown][] = [
    [
      "confirm",
      fact.confirmed_by && status === "planned" ? "It still holds" : "Confirm",
      !lacksFigure && (question || status !== "planned"),
    ],
    ["keep", "Seen; don’t plan on it", question && status === "not_planned"],
    ["end", "It has ended", status === "planned" && fact.type !== "recovery"],
    ["dismiss", "Dismiss", true],
  ];
  return choices.filter(([, , fits]) => fits).map(([decision, label]) => [decision, label]);
}

/** One fact as it stands today, with what a buyer can do about it. */
export function FactRow({ standing, isQuoted }: { standing: FactView; isQuoted: boolean }) {
  const { fact, status, why, question, description } = standing;
  const isBuyer = useHasRole("buyer");
  const [isCorrecting, setIsCorrecting] = useState(false);
  const deciding = api.useMutation("post", "/api/supplier-facts/{fact_id}/decision");
  const title = description.charAt(0).toUpperCase() + description.slice(1);
  return (
    <Stack gap={4} role="group" aria-label={title}>
      <Group gap={6}>
        <Text fw={600} c={status === "closed" ? "dimmed" : undefined}>
          {title}
        </Text>
        {status === "planned" && <Tag tone="accent">Planned on</Tag>}
        {fact.certainty === "possible" && <Tag tone="warn">Possible</Tag>}
        {status === "not_planned" && <Tag>Not planned on</Tag>}
        {status !== "closed" && fact.confirmed_by && <Tag tone="good">Confirmed by {fact.confirmed_by}</Tag>}
        {status !== "closed" && fact.read_by === "model" && <Tag>Read by a model</Tag>}
        {status !== "closed" && fact.read_by === "classifier" && <Tag>Guessed by the classifier</Tag>}
      </Group>
      {isQuoted && fact.quote && (
        <Text component="q" dir="auto" style={{ overflowWrap: "anywhere" }}>
          {fact.quote}
        </Text>
      )}
      <div>
        <Muted>{[why, ...fact.cautions].join(" ")}</Muted>{" "}
        {question && <ColoredText tone="warn">{question}</ColoredText>}
      </div>
      {isBuyer && (
        <Group gap={6}>
          {decisionsOn(standing).map(([decision, label]) => (
            <Button
              key={decision}
              size="compact-sm"
              variant={decision === "confirm" && question ? "filled" : undefined}
              loading={deciding.isPending && deciding.variables.body.decision === decision}
              onClick={() => deciding.mutate({ params: { path: { fact_id: fact.id } }, body: { decision } })}
            >
              {label}
            </Button>
          ))}
          <Button size="compact-sm" onClick={() => setIsCorrecting(true)}>
            Change
          </Button>
        </Group>
      )}
      <RequestError request={deciding} />
      {isCorrecting && <FactForm supplier={fact.supplier} fact={fact} onClose={() => setIsCorrecting(false)} />}
    </Stack>
  );
}
