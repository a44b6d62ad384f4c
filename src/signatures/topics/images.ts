import { byHand } from '../../actions/index.ts';
import { registryOf } from '../../k8s/images.ts';
import { about } from '../lib/about.ts';
import { re } from '../lib/patterns.ts';
import { withPod } from '../lib/workloads.ts';
import { during, type ErrorSignature } from '../signature.ts';
import { connectionRefused, connectionTimedOut, hostUnreachable } from './connections.ts';
import { dnsNotAnswering, nameNotResolved } from './dns.ts';
import { diskFull } from './programs.ts';
import { tlsToPlainPort } from './tls.ts';

export const imageNotPulled: ErrorSignature = {
  id: 'log-image-not-pulled',
  title: 'An image cannot be pulled',
  explanation: 'The name or tag is wrong, the registry wants credentials or limits pulls, or the node cannot reach it.',
  stage: 'other',
  signs: ['failed to pull image', 'back-off pulling image', 'failed to pull and unpack image'].map(
    (cue) => [cue, re`image "(?<image>\w[\w./:@-]{0,300})"`] as const,
  ),
  wraps: 'pull',
  refine(names, text) {
    const { image = '' } = names;
    // Only the first message says why: the later ones say "back-off".
    return {
      ...withPod(names, text),
      registry: registryOf(image),
      error: /back-off/i.test(text) ? undefined : text.slice(-600),
    };
  },
  identity: ['image'],
  recovery: [['successfully pulled image', re`image "(?<image>\w[\w./:@-]{0,300})"`]],
  advise: ({ image = '', pod }, { inner }) => ({
    summary: `${image ? `Image ${image}` : 'An image'} cannot be pulled${inner ? `: ${inner.cause}` : ''}`,
    fixes: [inner?.fix ?? byHand("Correct the image's name, or give the pod a pull secret for its registry")],
    ...about('Pod', pod),
  }),
};

/** The words of containerd, CRI-O, Docker and the common registries. They take the names `image` and `registry`. */
export const pullErrors = during(
  ['pull'],
  [
    {
      pattern: /(?:image "|library\/)auto(?::latest)?"/,
      cause: "that is a placeholder, which Istio's injector did not replace",
      remedy: 'Turn on injection for the pod, check that istiod runs, and replace the pod',
    },
    {
      pattern: /invalid reference format|InvalidImageName|couldn't parse image/,
      trait: 'invalid-name',
      cause: 'that is not a valid image name',
      remedy: 'Correct the name',
      steps: ['A name is in lower case, with no scheme or spaces; look for a template value that came out empty'],
    },
    {
      pattern: /pull policy of Never|ErrImageNeverPull/,
      trait: 'never-pulled',
      cause: 'the node does not have it, and imagePullPolicy is Never',
      remedy: 'Load the image onto every node, under exactly this name',
    },
    {
      pattern: /no match for platform|no matching manifest for|no image found in (?:manifest list|image index)/,
      cause: "it is not built for the node's platform",
      remedy: "Build $image for the node's architecture, or select nodes that it is built for",
    },
    {
      pattern: /toomanyrequests|429 Too Many|rate limit|pull QPS exceeded/i,
      trait: 'rate-limited',
      cause: 'pulls from $registry are being rate limited',
      remedy: 'Log in to $registry with an image pull secret, or pull through a mirror',
    },
    {
      pattern: /x509:|failed to verify certificate/,
      trait: 'of-the-registry',
      cause: 'the node does not accept the certificate of $registry',
      remedy: "Renew the certificate of $registry, or make the nodes' container runtime trust its CA",
    },
    {
      like: [tlsToPlainPort],
      trait: 'of-the-registry',
      cause: '$registry speaks plain HTTP, and the node expects TLS',
      remedy: "Give $registry TLS, or list it as insecure in the nodes' container runtime",
    },
    {
      pattern: /no such host|lookup \S+ on \S+/,
      like: [nameNotResolved, dnsNotAnswering],
      trait: 'of-the-registry',
      cause: "the node can't resolve $registry",
      remedy: "Correct the registry's name, or the node's DNS",
      steps: ["Nodes pull with their own resolver, which does not know the cluster's Services"],
    },
    {
      pattern:
        /i\/o timeout|connection reset|handshake timeout|Client\.Timeout|deadline exceeded|50[234] (?:Bad|Service|Gateway)/,
      like: [connectionRefused, connectionTimedOut, hostUnreachable],
      trait: 'of-the-registry',
      cause: "the node can't reach $registry",
      remedy: "Check that $registry is up, and the nodes' route, firewall and proxy to it",
    },
    {
      like: [diskFull],
      trait: 'of-the-node',
      cause: "the node's disk is full",
      remedy: 'Free space on the node, or give it a larger disk',
    },
    {
      pattern: /\/library\/[\w.-]+\/manifests\/\S+[?&]ns=docker\.io: 403 Forbidden/,
      cause: 'a mirror of docker.io refuses it, though official images need no login, so its tag may not exist',
      remedy: 'Correct the tag, or pull $image through another mirror',
    },
    {
      pattern:
        /unauthorized|403 Forbidden|denied|authentication required|authorization failed|no basic auth|failed to authorize/i,
      trait: 'denied',
      cause: '$registry denies access',
      remedy: 'Give the pod an image pull secret that may read this repository on $registry',
      steps: ["Check the repository's name too: many registries also deny one that does not exist"],
    },
    {
      pattern: /not found|manifest unknown|name unknown|code = NotFound/i,
      cause: 'it is not found on $registry',
      remedy: 'Correct the tag or the repository, or push $image',
    },
  ],
);
