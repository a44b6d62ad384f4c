// What kubectl prints, with the parts that a test changes as arguments.

export const events = (...rows: string[]) => `Events:
  Type     Reason     Age                From               Message
  ----     ------     ----               ----               -------
${rows.map((row) => `  ${row}`).join('\n')}
`;

export const KILLED = `State:          Waiting
      Reason:       CrashLoopBackOff
    Last State:     Terminated
      Reason:       OOMKilled
      Exit Code:    137
      Started:      Mon, 03 Mar 2025 10:04:00 +0100
      Finished:     Mon, 03 Mar 2025 10:04:07 +0100
    Ready:          False
    Restart Count:  4`;

export const RUNNING = KILLED.replace(
  /Waiting\n.*/,
  'Running\n      Started:      Mon, 03 Mar 2025 10:05:00 +0100',
).replace('False', 'True');

export const POD = 'till-7d9c6b5f48-x2x4p';

export const describedPod = (
  state = KILLED,
  end = events('Warning  BackOff    20s (x9 over 5m)   kubelet            Back-off restarting failed container'),
) => `Name:             ${POD}
Namespace:        shop
Node:             node1/10.0.0.1
Start Time:       Mon, 03 Mar 2025 10:00:00 +0100
Labels:           app=till
                  pod-template-hash=7d9c6b5f48
Annotations:      <none>
Status:           ${state.includes('Restart Count:  0') && state.includes('Waiting') ? 'Pending' : 'Running'}
IP:               10.244.0.9
Controlled By:    ReplicaSet/till-7d9c6b5f48
Containers:
  main:
    Container ID:   containerd://1f
    Image:          example.com/till:2
    Port:           8080/TCP
    ${state}
    Limits:
      memory:  200Mi
    Environment:
      DB_PASSWORD:  correct-horse
    Mounts:         <none>
Conditions:
  Type              Status
  Ready             ${state.includes('True') ? 'True' : 'False'}
  PodScheduled      True
Volumes:            <none>
${end}`;

export const waiting = (reason: string) => `State:          Waiting
      Reason:       ${reason}
    Ready:          False
    Restart Count:  0`;

export const describedService = ({
  selector = 'app=till',
  type = 'ClusterIP',
  endpoints = '<none>',
  end = 'Events:  <none>\n',
} = {}) => `Name:              till
Namespace:         shop
Labels:            <none>
Annotations:       <none>
Selector:          ${selector}
Type:              ${type}
IP:                10.96.0.20
Port:              http  80/TCP
TargetPort:        8080/TCP
Endpoints:         ${endpoints}
${end}`;

export const describedIngress = (backend: string) => `Name:             store
Namespace:        shop
Address:          192.0.2.7
Ingress Class:    nginx
Default backend:  <default>
Rules:
  Host              Path  Backends
  ----              ----  --------
  shop.example.com
                    /   ${backend}
Annotations:        <none>
Events:             <none>
`;

export const describedNode = (ready: string) => `Name:               node1
Roles:              <none>
Unschedulable:      false
Conditions:
  Type   Status  LastHeartbeatTime                 LastTransitionTime                Reason  Message
  ----   ------  -----------------                 ------------------                ------  -------
  Ready  ${ready.replace(' ', '   Mon, 03 Mar 2025 10:00:00 +0100   Mon, 03 Mar 2025 09:00:00 +0100   ')}
Events:             <none>
`;

export const podTable = (...rows: string[]) => `$ kubectl -n shop get pods
NAME                    READY   STATUS             RESTARTS      AGE
${rows.join('\n')}
`;

export const eventTable = (...rows: string[]) => `$ kubectl -n shop get events
LAST SEEN   TYPE      REASON    OBJECT    MESSAGE
${rows.join('\n')}
`;
