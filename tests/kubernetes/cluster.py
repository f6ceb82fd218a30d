"""A cluster of one node, on the containerd that also serves Docker, with the claim that the Job asks for."""

import json
import secrets
from pathlib import Path

from daemons import PRIVATE, run, start, wait_for, write
from engine import BASE, CONTAINERD_SOCKET, IMAGE, PAUSE, docker

NODE_ADDRESS = "10.88.0.1"
KUBECONFIG = PRIVATE / "kubeconfig"
VOLUME = PRIVATE / "records"


def kubectl(*arguments, **options):
    return run("kubectl", "--kubeconfig", KUBECONFIG, *arguments, **options)


def get(*arguments):
    return json.loads(kubectl("get", *arguments, "--output=json").stdout)


def create(manifest):
    """Returns the names of what was made."""
    made = kubectl("create", "--filename=-", "--output=name", input=json.dumps(manifest))
    return [line.split("/")[1] for line in made.stdout.splitlines()]


def import_images():
    """No registry is reached, so the pause image is the base image, asleep."""
    docker("build", "--tag", PAUSE, "-", input=f'FROM {BASE}\nCMD ["sleep", "infinity"]\n')
    archive = PRIVATE / "images.tar"
    docker("save", "--output", archive, IMAGE, PAUSE)
    run("ctr", "--namespace", "k8s.io", "images", "import", archive)
    archive.unlink()


def make_pod_network():
    run("ip", "link", "add", "pods", "type", "bridge")
    run("ip", "address", "add", f"{NODE_ADDRESS}/24", "dev", "pods")
    run("ip", "link", "set", "pods", "up")
    write("cni/pods.conflist", json.dumps({
        "cniVersion": "1.0.0",
        "name": "pods",
        "plugins": [{
            "type": "bridge",
            "bridge": "pods",
            "ipam": {"type": "host-local", "subnet": f"{NODE_ADDRESS[:-1]}0/24", "dataDir": f"{PRIVATE}/addresses"},
        }],
    }))


def write_credentials():
    """Every client is the same administrator. Returns the API server's options."""
    token = secrets.token_hex()
    key, certificate = PRIVATE / "cluster.key", PRIVATE / "cluster.crt"
    run("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", certificate,
        "-subj", "/CN=cluster", "-addext", "subjectAltName=IP:127.0.0.1")
    kubectl("config", "set-cluster", "test", "--server=https://127.0.0.1:6443", "--certificate-authority", certificate)
    kubectl("config", "set-credentials", "admin", "--token", token)
    kubectl("config", "set-context", "test", "--cluster=test", "--user=admin")
    kubectl("config", "use-context", "test")
    tokens = write("tokens.csv", f"{token},admin,admin,system:masters\n")
    return [f"--token-auth-file={tokens}", f"--tls-cert-file={certificate}", f"--tls-private-key-file={key}",
            f"--service-account-key-file={key}", f"--service-account-signing-key-file={key}"]


def start_control_plane():
    start("etcd", "--data-dir", PRIVATE / "etcd", "--listen-client-urls=http://127.0.0.1:2379",
          "--advertise-client-urls=http://127.0.0.1:2379", "--listen-peer-urls=http://127.0.0.1:2380")
    start("kube-apiserver", *write_credentials(), "--etcd-servers=http://127.0.0.1:2379", "--bind-address=127.0.0.1",
          f"--advertise-address={NODE_ADDRESS}", "--service-cluster-ip-range=10.89.0.0/24",
          "--service-account-issuer=https://127.0.0.1:6443", "--kubelet-preferred-address-types=InternalIP")
    wait_for("the API server", lambda: kubectl("get", "--raw=/readyz", check=False).returncode == 0)
    common = ["--kubeconfig", KUBECONFIG, "--leader-elect=false", "--secure-port=0"]
    start("kube-controller-manager", *common, "--flex-volume-plugin-dir", PRIVATE / "plugins")
    start("kube-scheduler", *common)


def start_node():
    config = write("kubelet.json", json.dumps({
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "kind": "KubeletConfiguration",
        "containerRuntimeEndpoint": f"unix://{CONTAINERD_SOCKET}",
        "authentication": {"anonymous": {"enabled": True}, "webhook": {"enabled": False}},
        "authorization": {"mode": "AlwaysAllow"},
        "cgroupsPerQOS": False,
        "enforceNodeAllocatable": [],
        "oomScoreAdj": 0,
        "failSwapOn": False,
        "localStorageCapacityIsolation": False,
        "makeIPTablesUtilChains": False,
        "resolvConf": "",
        "volumePluginDir": f"{PRIVATE}/plugins",
    }))
    start("kubelet", "--config", config, "--kubeconfig", KUBECONFIG, f"--node-ip={NODE_ADDRESS}",
          "--root-dir", PRIVATE / "kubelet", "--cert-dir", PRIVATE / "kubelet-keys")

    def takes_pods():
        return any(not node["spec"].get("taints") for node in get("nodes")["items"])

    wait_for("the node", takes_pods)
    wait_for("the service account", lambda: get("serviceaccounts")["items"])


def make_claim():
    """On a `local` volume, which root owns. Unlike `hostPath`, it heeds the pod's fsGroup."""
    VOLUME.mkdir()
    shared = {"accessModes": ["ReadWriteOnce"], "storageClassName": ""}
    on_node = {"matchExpressions": [{"key": "kubernetes.io/hostname", "operator": "In", "values": ["node"]}]}
    create({"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": "records"}, "spec": {
        **shared, "capacity": {"storage": "1Gi"}, "local": {"path": str(VOLUME)},
        "nodeAffinity": {"required": {"nodeSelectorTerms": [on_node]}}}})
    create({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": "stile-records"}, "spec": {
        **shared, "resources": {"requests": {"storage": "1Gi"}}}})
    wait_for("the claim", lambda: get("pvc", "stile-records")["status"]["phase"] == "Bound")


def wait_for_volume_to_be_free():
    wait_for("kubelet to unmount the volume", lambda: "local-volume" not in Path("/proc/self/mountinfo").read_text())


def start_cluster():
    import_images()
    make_pod_network()
    start_control_plane()
    start_node()
    make_claim()
    kubectl("label", "namespace", "default", "pod-security.kubernetes.io/enforce=restricted")
