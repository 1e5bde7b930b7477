use opaque_ke::{
    errors::ProtocolError, ksf::Identity, CipherSuite, CredentialFinalization, CredentialRequest,
    Ristretto255, ServerLogin, ServerLoginParameters, ServerRegistration, ServerSetup, TripleDh,
};
use rand::{rngs::StdRng, SeedableRng};

pub struct Suite;

impl CipherSuite for Suite {
    type OprfCs = Ristretto255;
    type KeyExchange = TripleDh<Ristretto255, sha2::Sha512>;
    type Ksf = Identity;
}

const STATE_SIZE: usize = 128;

/// Parsed once, as a server would at its start. The caller keeps it for good.
#[no_mangle]
pub extern "C" fn peer_opaque_ke_setup(bytes: &[u8; 128]) -> Option<Box<ServerSetup<Suite>>> {
    ServerSetup::deserialize(bytes).ok().map(Box::new)
}

#[no_mangle]
pub extern "C" fn peer_opaque_ke_start_login(
    state: &mut [u8; STATE_SIZE],
    ke2: &mut [u8; 320],
    setup: &ServerSetup<Suite>,
    record: &[u8; 192],
    ke1: &[u8; 96],
    credential_id: &[u8; 16],
    seed: &[u8; 32],
) -> bool {
    let mut start = || -> Result<(), ProtocolError> {
        let started = ServerLogin::start(
            &mut StdRng::from_seed(*seed),
            setup,
            Some(ServerRegistration::deserialize(record)?),
            CredentialRequest::deserialize(ke1)?,
            credential_id,
            ServerLoginParameters::default(),
        )?;
        state.copy_from_slice(&started.state.serialize());
        ke2.copy_from_slice(&started.message.serialize());
        Ok(())
    };
    start().is_ok()
}

#[no_mangle]
pub extern "C" fn peer_opaque_ke_finish_login(
    session_key: &mut [u8; 64],
    state: &[u8; STATE_SIZE],
    ke3: &[u8; 64],
) -> bool {
    let mut finish = || -> Result<(), ProtocolError> {
        let finished = ServerLogin::<Suite>::deserialize(state)?.finish(
            CredentialFinalization::deserialize(ke3)?,
            ServerLoginParameters::default(),
        )?;
        session_key.copy_from_slice(&finished.session_key);
        Ok(())
    };
    finish().is_ok()
}
