import { availabilityOf, defineCheck, fromObject, only, type Fault, type View } from '../../engine/index.ts';
import { settingsHolding } from '../../facts/calls/settings.ts';
import { describeEdit, editsSinceStart } from '../../facts/calls/stale.ts';
import { byHand, guessed, restart, sourceOf } from '../../actions/index.ts';
import type { LineSignature } from '../../signatures/signature.ts';
import {
  certificateExpired,
  certificateUntrusted,
  certificateWrongName,
  tlsRequired,
  tlsToPlainPort,
} from '../../signatures/topics/tls.ts';
import { wholeWord } from '../../text/index.ts';
import { calleeName, failingCall, serverOf, sinceRollout, type Call } from './lib/failing-call.ts';
import { correct, settingFault } from './lib/repoint.ts';
import { serverContainer } from './lib/server.ts';

const VERDICTS = new Map<LineSignature | undefined, [says: string, advice: string]>([
  [tlsRequired, ['wants TLS, while the caller speaks plain text', "Turn TLS on in the caller's settings"]],
  [
    tlsToPlainPort,
    ['answers in plain text, while the caller speaks TLS', 'Use its TLS port, or turn TLS on in the server'],
  ],
  [
    certificateExpired,
    ['shows a certificate that is outside its dates', 'Renew the certificate, and restart what serves it'],
  ],
  [
    certificateUntrusted,
    ['shows a certificate whose authority the caller does not trust', "Give the caller that authority's certificate"],
  ],
  [
    certificateWrongName,
    ['shows a certificate for another name', 'Issue the certificate with that name, or dial a name that it has'],
  ],
]);

/** The setting that turns TLS on or off, and its other value. */
function flip(view: View, call: Call, summary: string): Fault | undefined {
  const { address, error, service } = call;
  const turnsOn = error.signature === tlsRequired;
  // Inside the cluster, plain text is a choice that people make. Outside it is never offered.
  if (!turnsOn && (error.signature !== tlsToPlainPort || !service || service.spec?.type === 'ExternalName'))
    return undefined;
  const [from, to] = turnsOn ? ['disable', 'require'] : ['require', 'disable'];
  const mode = only(
    settingsHolding(view, call, from).filter(({ name }) => /ssl|tls|ur[il]|dsn|conn|^$|\./i.test(name)),
  );
  const scheme = address?.scheme ?? '';
  const other =
    /^(?:http|redis|amqp|ws)s?$/.test(scheme) && /^(?:https|rediss|amqps|wss)$/.test(scheme) !== turnsOn
      ? turnsOn
        ? `${scheme}s`
        : scheme.slice(0, -1)
      : undefined;
  // Without a port of its own, another scheme dials another port.
  const [setting, old, fix] =
    other && address?.port
      ? [
          address.setting,
          `${scheme}://`,
          correct(view, call, address.setting, `Use ${other}:// in place of ${scheme}://`, (value) =>
            value
              .replaceAll(`${scheme}://${address.host}`, `${other}://${address.host}`)
              .replace(new RegExp(`^${scheme}://`), `${other}://`),
          ),
        ]
      : [
          mode,
          from,
          mode &&
            correct(view, call, mode, `Use ${to} in place of ${from}`, (value) =>
              value.replace(new RegExp(`(?<=^|ssl_?mode["']? ?[:=] ?["']?)${wholeWord(from).source}`, 'gi'), to),
            ),
        ];
  return (
    fix && settingFault(view, call, setting, old, { summary, evidence: [], fixes: [turnsOn ? fix : guessed(fix)] })
  );
}

export const tlsFailing = defineCheck({
  id: 'call-tls-failing',
  title: 'A pod and its server do not agree on TLS',
  explanation: `The server is reached, and the handshake keeps failing: one end wants TLS and the other does not, or the certificate
    has expired, is for another name or is not trusted. An expired certificate in a Secret is reported on that Secret. A
    server that started before its certificate was renewed needs a restart. Turning verification off is never offered.`,
  subject: failingCall,
  aspect: 'calls',
  run(view, call) {
    if (call.stage !== 'tls') return undefined;
    const [says, advice] = VERDICTS.get(call.error.signature) ?? [
      'does not complete a TLS handshake',
      'Make both ends agree on TLS',
    ];
    const { workload, address, service, server: kind, error } = call;
    const summary = `${workload.ref.name} can't use ${calleeName(call)}, which ${says}`;
    const flipped = flip(view, call, summary);
    if (flipped) return flipped;

    const server = serverOf(view, call);
    const instance = serverContainer(call, server);
    const isCertificate = error.signature !== tlsRequired && error.signature !== tlsToPlainPort;
    const [renewed] =
      instance && isCertificate ? editsSinceStart(view, instance, (name) => /\.(?:crt|pem)$/.test(name), 'Secret') : [];
    const fault: Fault = {
      object: sourceOf((renewed ?? error.signature === certificateExpired) && server ? server : workload),
      key: calleeName(call),
      // A program may fetch whatever URL its users give it.
      severity: (address ?? service ?? kind) ? 'error' : 'info',
      confidence: 'likely',
      summary,
      evidence: renewed && instance ? [fromObject(describeEdit(view, instance, renewed))] : [],
      fixes: [
        renewed && server
          ? restart(server, `Restart ${server.ref.name}, so that it serves its new certificate`)
          : byHand(advice),
      ],
      dependsOn: server && isCertificate ? [availabilityOf(server.ref)] : [],
    };
    return isCertificate ? fault : sinceRollout(view, call, workload, fault);
  },
});
