"""The classifiers that the benchmarks compare, with default parameters."""

from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

import artmap_rs

OURS = {
    "`FuzzyARTMAP`": artmap_rs.FuzzyARTMAP(),
    "`PROBART`": artmap_rs.PROBART(),
    "`ARTEMAP`": artmap_rs.ARTEMAP(),
    "`BoostedARTMAP`": artmap_rs.BoostedARTMAP(),
    "`BayesianARTMAP`": artmap_rs.BayesianARTMAP(),
    "`BayesianARTMAP`, full": artmap_rs.BayesianARTMAP(covariance="full"),
    "`GaussianARTMAP`": artmap_rs.GaussianARTMAP(),
    "`PolytopeARTMAP`": artmap_rs.PolytopeARTMAP(),
    "`BayesianPolytopeARTMAP`": artmap_rs.BayesianPolytopeARTMAP(),
    "`HypersphereARTMAP`": artmap_rs.HypersphereARTMAP(),
    "`EllipsoidARTMAP`": artmap_rs.EllipsoidARTMAP(),
    "`DefaultARTMAP`": artmap_rs.DefaultARTMAP(),
    "`ARTMAPIC`": artmap_rs.ARTMAPIC(),
    "`DistributedARTMAP`": artmap_rs.DistributedARTMAP(),
    "`MicroARTMAP`": artmap_rs.MicroARTMAP(),
    "`FasArt`": artmap_rs.FasArt(),
    "`RuleARTMAP`": artmap_rs.RuleARTMAP(),
    "`AdditiveARTMAP`": artmap_rs.AdditiveARTMAP(),
    "`VotingARTMAP`": artmap_rs.VotingARTMAP(),
}
#: It is for streams, and so is left out of the benchmarks on tables.
DRIFT = {"`DriftARTMAP`": artmap_rs.DriftARTMAP()}
ONLINE = {name: model for name, model in OURS.items() if hasattr(model, "partial_fit")}
PEERS = {
    "1-NN": make_pipeline(MinMaxScaler(), KNeighborsClassifier(1)),
    "5-NN": make_pipeline(MinMaxScaler(), KNeighborsClassifier(5)),
    "Random forest": make_pipeline(MinMaxScaler(), RandomForestClassifier(random_state=0)),
    "SVC": make_pipeline(MinMaxScaler(), SVC()),
}
