import { Group, Stack, Text } from "@mantine/core";

import type { CheckedClaim, OrderCase } from "@/api/schema";
import type { PanelProps } from "@/features/cases/kind";
import { DecidedBy, Recommendation, SummaryCard, SummarySection } from "@/features/cases/SummaryCard";
import { formatList, sentenceCase } from "@/format/labels";
import { pluralize } from "@/format/numbers";
import { useFormat } from "@/ui/contexts";
import { Figure, Figures } from "@/ui/Figures";
import { TextLink } from "@/ui/links";
import { ColoredText, Muted, Tag, type Tone } from "@/ui/Tag";
import { caseUrl } from "@/ui/urls";
import { SettleButton } from "./SettleButton";

const VERDICTS: Record<CheckedClaim["verdict"], { label: string; tone: Tone }> = {
  confirmed: { label: "The records agree", tone: "accent" },
  contradicted: { label: "The records contradict this", tone: "warn" },
  unverifiable: { label: "The records cannot tell", tone: "neutral" },
  overtaken: { label: "Put right since", tone: "good" },
  noted: { label: "A request", tone: "neutral" },
};

export function OrderSummary({ caseData }: PanelProps<OrderCase>) {
  return (
    <SummaryCard>
      <SummarySection title="What happened">
        <ComplaintSummary caseData={caseData} />
      </SummarySection>
      <SummarySection title="What to do">
        <Stack gap={6} align="flex-start">
          <Recommendation size="lg">{caseData.next_step}</Recommendation>
          <Group gap={6}>
            <Tag>{sentenceCase(caseData.issue_type)}</Tag>
            {caseData.requires_human ? <Tag tone="warn">Needs review</Tag> : <Tag tone="good">No review needed</Tag>}
          </Group>
          <Text size="xs">
            {caseData.status === "analyzing" ? (
              <Muted>This is the policies’ answer. The analysis has not finished.</Muted>
            ) : (
              <DecidedBy label={caseData.label} modelStatus={caseData.model_status} />
            )}
          </Text>
          <SettleButton caseData={caseData} />
        </Stack>
      </SummarySection>
      <OrderFigures context={caseData.context} />
    </SummaryCard>
  );
}

function ComplaintSummary({ caseData }: { caseData: OrderCase }) {
  const format = useFormat();
  const { cause } = caseData.context;
  const passedOver = caseData.complaints.flatMap((complaint) => complaint.passed_over);
  return (
    <Stack gap="xs" style={{ overflowWrap: "anywhere" }}>
      {!caseData.complaints.length && (
        <Text>
          The invoices differ from the order. The customer has not written.{" "}
          {caseData.mismatched_orders > 1 && (
            <Muted>{pluralize(caseData.mismatched_orders, "order")} differ in all.</Muted>
          )}
        </Text>
      )}
      {caseData.complaints.at(-1)?.claims.length === 0 && (
        <Text>No claim was found in the latest message. Read it below.</Text>
      )}
      {caseData.claims.map((claim) => (
        <div key={claim.type}>
          <Group gap={6}>
            <Text fw={500}>{sentenceCase(claim.type)}</Text>
            <Tag tone={VERDICTS[claim.verdict].tone}>
              {claim.guessed ? "A guess: read the message" : VERDICTS[claim.verdict].label}
            </Tag>
          </Group>
          <Text c="dimmed">“{claim.quote}”</Text>
          <Text>{claim.records}</Text>
        </div>
      ))}
      {passedOver.length > 0 && (
        <div>
          <Text fw={500}>Also said, and probably harmless</Text>
          <Text c="dimmed">“{passedOver.join(" … ")}”</Text>
        </div>
      )}
      {cause && (
        <Text>
          A shortage of {cause.sku} holds it up
          {cause.forecast_on ? ` until ${format.date(cause.forecast_on)}` : ", and nothing on order covers it"}.{" "}
          {cause.case_id && <TextLink to={caseUrl(cause.case_id)}>Open the disruption</TextLink>}
        </Text>
      )}
      {caseData.unknown_senders.length > 0 && (
        <ColoredText tone="warn">
          Written from {formatList(caseData.unknown_senders)}, which is not on record for this order.
          {caseData.reply_to && ` The reply goes to ${caseData.reply_to}.`}
        </ColoredText>
      )}
    </Stack>
  );
}

function OrderFigures({ context }: { context: OrderCase["context"] }) {
  const format = useFormat();
  const { balance, days_late } = context;
  const differs = ["over", "under"].includes(balance.state);
  const gap = differs && `${format.price(Math.abs(Number(balance.difference)))} ${balance.state} the order`;
  return (
    <Figures>
      <Figure label="Order total">{format.price(balance.order_total)}</Figure>
      <Figure label="Invoiced" note={gap} tone={differs ? "bad" : undefined}>
        {balance.state === "none" ? "Nothing" : format.price(balance.invoiced_total)}
      </Figure>
      <Figure label="Delivery" note={`Due ${format.date(context.due_on)}`} tone={days_late ? "bad" : undefined}>
        {days_late === null ? "No date" : days_late ? `${pluralize(days_late, "day")} late` : "Not late"}
      </Figure>
      <Figure label="Tier" note={context.priority_service ? "Priority service" : "Standard service"}>
        {sentenceCase(context.tier)}
      </Figure>
    </Figures>
  );
}
