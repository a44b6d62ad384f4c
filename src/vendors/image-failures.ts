/** The reasons for which a container waits when its image can't be had. */
export const PULL_FAILED =
  /^(?:ErrImage|ImagePullBackOff|InvalidImageName|ImageInspectError|RegistryUnavailable|SignatureValidation)/;

export type PullFailure =
  'invalid' | 'never' | 'platform' | 'rate' | 'certificate' | 'http' | 'dns' | 'network' | 'disk' | 'denied' | 'absent';

/** The words of containerd, CRI-O, Docker and the common registries. The first match counts. */
const WORDS: [PullFailure, RegExp][] = [
  ['invalid', /invalid reference format|InvalidImageName|couldn't parse image/],
  ['never', /pull policy of Never|ErrImageNeverPull/],
  ['platform', /no match for platform|no matching manifest for|no image found in (?:manifest list|image index)/],
  ['rate', /toomanyrequests|429 Too Many|rate limit|pull QPS exceeded/i],
  ['certificate', /x509:|failed to verify certificate/],
  ['http', /server gave HTTP response to HTTPS client/],
  ['dns', /no such host|server misbehaving|lookup \S+ on \S+|failure in name resolution/],
  [
    'network',
    /i\/o timeout|connection (?:refused|reset)|no route to host|network is unreachable|handshake timeout|Client\.Timeout|deadline exceeded|50[234] (?:Bad|Service|Gateway)/,
  ],
  ['disk', /no space left on device/],
  [
    'denied',
    /unauthorized|403 Forbidden|denied|authentication required|authorization failed|no basic auth|failed to authorize/i,
  ],
  ['absent', /not found|manifest unknown|name unknown|code = NotFound/i],
];

export function pullFailureIn(message: string): PullFailure | undefined {
  return WORDS.find(([, words]) => words.test(message))?.[0];
}

export function registryOf(image: string): string {
  const [first = '', ...rest] = image.split('/');
  return rest.length > 0 && /[.:]|^localhost$/.test(first) ? first : 'docker.io';
}

interface Advice {
  why: string;
  fix: string;
  steps?: string[];
}

export const PULL_ADVICE: Record<PullFailure, (image: string, registry: string) => Advice> = {
  invalid: () => ({
    why: 'that is not a valid image name',
    fix: 'Correct the name',
    steps: ['A name is in lower case, with no scheme or spaces; look for a template value that came out empty'],
  }),
  never: () => ({
    why: 'the node does not have it, and imagePullPolicy is Never',
    fix: 'Load the image onto every node, under exactly this name',
  }),
  platform: (image) => ({
    why: "it is not built for the node's platform",
    fix: `Build ${image} for the node's architecture, or select nodes that it is built for`,
  }),
  rate: (_, registry) => ({
    why: `pulls from ${registry} are being rate limited`,
    fix: `Log in to ${registry} with an image pull secret, or pull through a mirror`,
  }),
  certificate: (_, registry) => ({
    why: `the node does not accept the certificate of ${registry}`,
    fix: `Renew the certificate of ${registry}, or make the nodes' container runtime trust its CA`,
  }),
  http: (_, registry) => ({
    why: `${registry} speaks plain HTTP, and the node expects TLS`,
    fix: `Give ${registry} TLS, or list it as insecure in the nodes' container runtime`,
  }),
  dns: (_, registry) => ({
    why: `the node can't resolve ${registry}`,
    fix: "Correct the registry's name, or the node's DNS",
    steps: ["Nodes pull with their own resolver, which does not know the cluster's Services"],
  }),
  network: (_, registry) => ({
    why: `the node can't reach ${registry}`,
    fix: `Check that ${registry} is up, and the nodes' route, firewall and proxy to it`,
  }),
  disk: () => ({ why: "the node's disk is full", fix: 'Free space on the node, or give it a larger disk' }),
  denied: (_, registry) => ({
    why: `${registry} denies access`,
    fix: `Give the pod an image pull secret that may read this repository on ${registry}`,
    steps: ["Check the repository's name too: many registries also deny one that does not exist"],
  }),
  absent: (image, registry) => ({
    why: `it is not found on ${registry}`,
    fix: `Correct the tag or the repository, or push ${image}`,
  }),
};
