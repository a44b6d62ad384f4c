// Open Cluster Management's own controllers, without its operator, its webhooks or the certificates of a join.
//
//	ocm HUB_KUBECONFIG                          the hub's: notices a member that has stopped reporting
//	ocm HUB_KUBECONFIG NAME MEMBER_KUBECONFIG   a member's agents: report to the hub, and apply its ManifestWorks
package main

import (
	"context"
	"log"
	"os"
	"time"

	"github.com/openshift/library-go/pkg/controller/controllercmd"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/events"
	clusterclient "open-cluster-management.io/api/client/cluster/clientset/versioned"
	clusterinformers "open-cluster-management.io/api/client/cluster/informers/externalversions"
	"open-cluster-management.io/api/feature"
	"open-cluster-management.io/ocm/pkg/common/options"
	"open-cluster-management.io/ocm/pkg/features"
	hublease "open-cluster-management.io/ocm/pkg/registration/hub/lease"
	"open-cluster-management.io/ocm/pkg/registration/spoke/lease"
	"open-cluster-management.io/ocm/pkg/registration/spoke/managedcluster"
	work "open-cluster-management.io/ocm/pkg/work/spoke"
	"open-cluster-management.io/sdk-go/pkg/basecontroller/factory"
	aboutclient "sigs.k8s.io/about-api/pkg/generated/clientset/versioned"
	aboutinformers "sigs.k8s.io/about-api/pkg/generated/informers/externalversions"
)

var (
	ctx      = context.Background()
	noEvents = &events.FakeRecorder{}
)

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

type cluster struct {
	config      *rest.Config
	kube        kubernetes.Interface
	ocm         clusterclient.Interface
	kubeWatches informers.SharedInformerFactory
	ocmWatches  clusterinformers.SharedInformerFactory
}

func connect(kubeconfig string) cluster {
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	must(err)
	kube, ocm := kubernetes.NewForConfigOrDie(config), clusterclient.NewForConfigOrDie(config)
	return cluster{config, kube, ocm, informers.NewSharedInformerFactory(kube, 0), clusterinformers.NewSharedInformerFactory(ocm, 0)}
}

func (c cluster) run(controllers ...factory.Controller) {
	c.kubeWatches.Start(ctx.Done())
	c.ocmWatches.Start(ctx.Done())
	for _, controller := range controllers {
		go controller.Run(ctx, 1)
	}
}

func runMember(hub cluster, name string, member cluster) {
	must(features.SpokeMutableFeatureGate.Add(feature.DefaultSpokeRegistrationFeatureGates))
	must(features.SpokeMutableFeatureGate.Add(feature.DefaultSpokeWorkFeatureGates))
	members := hub.ocmWatches.Cluster().V1().ManagedClusters()
	about := aboutinformers.NewSharedInformerFactory(aboutclient.NewForConfigOrDie(member.config), 0)
	hub.run(
		lease.NewManagedClusterLeaseController(name, hub.kube.CoordinationV1().Leases(name), members),
		managedcluster.NewManagedClusterStatusController(name, "hub", hub.ocm, member.kube, members,
			member.kubeWatches.Core().V1().Namespaces(), member.kube.Discovery(),
			member.ocmWatches.Cluster().V1alpha1().ClusterClaims(), about.About().V1alpha1().ClusterProperties(),
			member.kubeWatches.Core().V1().Nodes(), 20, nil, 2*time.Second, noEvents),
	)
	member.run()

	agent, workload := options.NewAgentOptions(), work.NewWorkloadAgentOptions()
	agent.SpokeClusterName, workload.WorkloadSourceConfig, workload.StatusSyncInterval = name, os.Args[1], time.Second
	must(work.NewWorkAgentConfig(agent, workload).RunWorkloadAgent(ctx,
		&controllercmd.ControllerContext{KubeConfig: member.config}))
}

func main() {
	hub := connect(os.Args[1])
	if len(os.Args) > 2 {
		runMember(hub, os.Args[2], connect(os.Args[3]))
		return
	}
	hub.run(hublease.NewClusterLeaseController(hub.kube, hub.ocm, hub.ocmWatches.Cluster().V1().ManagedClusters(),
		hub.kubeWatches.Coordination().V1().Leases(), noEvents))
	select {}
}
